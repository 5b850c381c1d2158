package io.skipcast.server.plan;

import io.skipcast.broker.internal.standalone.BrokerFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads each topic's number of subscribers from a CSV file, with or without a header, a title, notes or a total. */
public final class TopicSizes {
    private static final long MAX_FILE_MIB = 64;
    private static final int MAX_TITLE_ROWS = 100;
    private static final Pattern SIZE_HEADING =
            Pattern.compile("(?i)(.*[^a-z])?(subscri(ber|ption)s?(count)?|subs)([^a-z].*)?");
    private static final Pattern TOPIC_HEADING = Pattern.compile("(?i)topic([ _-]?name)?");
    private static final Pattern NOTE = Pattern.compile("#|```");
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum)?:?");

    private final List<Row> rows;
    private final Consumer<String> notes;

    /** @param firstRow the index of the first row of data */
    private record Layout(int firstRow, int column, List<String> headings) {}

    private TopicSizes(List<Row> rows, Consumer<String> notes) {
        this.rows = rows;
        this.notes = notes;
    }

    /**
     * @param column the heading or the position of the column to read, or null to find it
     * @param notes told of each line that is left out and is no header
     * @throws IOException with a message that names the file, the line and the remedy
     */
    public static long[] read(Path file, @Nullable String column, Consumer<String> notes) throws IOException {
        if (Files.isRegularFile(file) && Files.size(file) > MAX_FILE_MIB << 20) {
            throw new IOException(file + ": it is over " + MAX_FILE_MIB + " MiB; keep only the column of subscribers");
        }
        String text = BrokerFiles.readText(file);
        try {
            return new TopicSizes(Row.parse(text), note -> notes.accept(file + ": " + note)).sizes(column);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    private long[] sizes(@Nullable String column) {
        Layout layout = column == null ? findLayout() : namedLayout(column.strip());
        List<Row> data = dataRows(layout);
        long[] sizes = SubscriberCounts.read(data, layout.column());
        int last = sizes.length - 1;
        if (last > 0
                && isTotal(data.get(last))
                && 2 * sizes[last] == LongStream.of(sizes).sum()) {
            leaveOut(data.remove(last), "it is the total");
            sizes = Arrays.copyOf(sizes, last);
        }
        refuseRepeatedTopics(data, layout);
        return sizes;
    }

    private Layout findLayout() {
        return layoutUnder(SIZE_HEADING.asMatchPredicate()).orElseGet(() -> {
            int width = rows.stream().mapToInt(row -> row.cells().size()).max().orElse(0);
            int[] numeric = IntStream.range(0, width)
                    .filter(this::holdsNumbers)
                    .limit(2)
                    .toArray();
            if (numeric.length == 0) {
                throw new IllegalArgumentException("no column holds numbers; write lines such as 'news,250'");
            }
            if (numeric.length > 1) {
                throw severalColumns();
            }
            return layoutAt(numeric[0]);
        });
    }

    private Layout namedLayout(String column) {
        if (column.matches("[1-9]\\d{0,5}") && holdsNumbers(Integer.parseInt(column) - 1)) {
            return layoutAt(Integer.parseInt(column) - 1);
        }
        return layoutUnder(column::equalsIgnoreCase)
                .orElseThrow(
                        () -> new IllegalArgumentException("there is no column of numbers called '" + column + "'"));
    }

    /** A title may hold the same word as the heading, so the last such row before the numbers counts. */
    private Optional<Layout> layoutUnder(Predicate<String> heading) {
        Layout found = null;
        for (int i = 1; i < Math.min(rows.size(), MAX_TITLE_ROWS); i++) {
            Row header = rows.get(i - 1);
            if (found != null && SubscriberCounts.isNumber(header.cell(found.column()))) {
                break;
            }
            int[] columns = IntStream.range(0, header.cells().size())
                    .filter(column -> heading.test(header.cell(column)) && holdsANumber(column))
                    .toArray();
            if (columns.length > 1) {
                throw severalColumns();
            }
            if (columns.length == 1) {
                found = new Layout(i, columns[0], header.cells());
            }
        }
        return Optional.ofNullable(found);
    }

    private Layout layoutAt(int column) {
        int first = 0;
        while (!rows.get(first).cell(column).matches("(?s)[-+]?\\d.*")) {
            first++;
        }
        return new Layout(
                first, column, first == 0 ? List.of() : rows.get(first - 1).cells());
    }

    /** A column with a heading needs only one number, so that its bad cells can be named. */
    private boolean holdsANumber(int column) {
        return rows.stream().anyMatch(row -> SubscriberCounts.isNumber(row.cell(column)));
    }

    private boolean holdsNumbers(int column) {
        List<String> cells = rows.stream()
                .map(row -> row.cell(column))
                .filter(cell -> !cell.isEmpty())
                .toList();
        long numbers = cells.stream().filter(SubscriberCounts::isNumber).count();
        return numbers > 0 && 2 * numbers >= cells.size();
    }

    private List<Row> dataRows(Layout layout) {
        rows.subList(0, Math.max(0, layout.firstRow() - 1)).forEach(row -> leaveOut(row, "it is above the header"));
        int end = rows.size();
        while (!SubscriberCounts.isNumber(rows.get(end - 1).cell(layout.column())) && end > layout.firstRow() + 1) {
            end--;
        }
        boolean notesFollow =
                end < rows.size() && rows.get(end).line() > rows.get(end - 1).line() + 1;
        boolean headed = layout.headings().size() > layout.column();
        List<Row> data = new ArrayList<>();
        for (int i = layout.firstRow(); i < rows.size(); i++) {
            Row row = rows.get(i);
            boolean comment =
                    NOTE.matcher(row.cell(0)).lookingAt() && !SubscriberCounts.isNumber(row.cell(layout.column()));
            if (comment || (notesFollow && i >= end)) {
                leaveOut(row, "it is a note");
            } else if (headed
                    && row.cells().size() > layout.headings().size()
                    && row.cell(layout.column() + 1).matches("\\d{3}")) {
                throw row.error("it has more cells than the header; put quotes around a number that holds a comma");
            } else if (!row.cells().equals(layout.headings())) {
                data.add(row);
            }
        }
        return data;
    }

    private static boolean isTotal(Row row) {
        return row.cells().size() > 1
                && row.cells().stream()
                        .allMatch(cell -> SubscriberCounts.isNumber(cell)
                                || TOTAL.matcher(cell).matches())
                && !row.cells().stream().allMatch(SubscriberCounts::isNumber);
    }

    private static void refuseRepeatedTopics(List<Row> data, Layout layout) {
        List<String> headings = layout.headings();
        IntStream.range(0, headings.size())
                .filter(i -> TOPIC_HEADING.matcher(headings.get(i)).matches())
                .findFirst()
                .ifPresent(column -> {
                    Map<String, Row> seen = new HashMap<>();
                    for (Row row : data) {
                        Row earlier = seen.put(row.cell(column), row);
                        if (earlier != null && !row.cell(column).isEmpty()) {
                            throw row.error(
                                    "its topic is also on line " + earlier.line() + "; give each topic one line");
                        }
                    }
                });
    }

    private void leaveOut(Row row, String reason) {
        notes.accept("line " + row.line() + " is left out, as " + reason);
    }

    private static IllegalArgumentException severalColumns() {
        return new IllegalArgumentException("several columns could hold the subscribers; name one with --column");
    }
}
