package io.skipcast.server.plan;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A row of a CSV file that holds something, less the empty cells at its end. */
record Row(long line, List<String> cells) {
    /** A comma comes last, because it also stands inside the numbers of files that use the others. */
    private static final String DELIMITERS = "\t;|,";

    private static final int SAMPLE_LINES = 200;
    private static final Pattern OUTER_SPACE =
            Pattern.compile("^[\\h\\v\\p{Cf}]++|(?<![\\h\\v\\p{Cf}])[\\h\\v\\p{Cf}]++$");

    /** Splits at whichever delimiter gives the most rows with a number beside something else. */
    static List<Row> parse(String text) {
        List<String> sample = text.lines().limit(SAMPLE_LINES).toList();
        char best = ',';
        long mostRows = 0;
        for (char delimiter : DELIMITERS.toCharArray()) {
            long rows =
                    sample.stream().filter(line -> splitsWell(line, delimiter)).count();
            if (rows > mostRows) {
                best = delimiter;
                mostRows = rows;
            }
        }
        return parse(text, best);
    }

    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    IllegalArgumentException error(String problem) {
        return new IllegalArgumentException("line " + line + ": " + problem);
    }

    private static boolean splitsWell(String line, char delimiter) {
        try {
            return parse(line, delimiter).stream()
                    .anyMatch(row -> row.cells.size() > 1 && row.cells.stream().anyMatch(SubscriberCounts::isNumber));
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static List<Row> parse(String text, char delimiter) {
        CSVFormat format = CSVFormat.EXCEL
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .setLenientEof(false)
                .get();
        List<Row> rows = new ArrayList<>();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            for (CSVRecord record : parser) {
                List<String> cells = record.stream()
                        .map(cell -> OUTER_SPACE.matcher(cell).replaceAll(""))
                        .toList();
                int end = cells.size();
                while (end > 0 && cells.get(end - 1).isEmpty()) {
                    end--;
                }
                if (end > 0) {
                    rows.add(new Row(parser.getCurrentLineNumber(), cells.subList(0, end)));
                }
            }
        } catch (IOException | UncheckedIOException e) {
            throw new IllegalArgumentException(
                    "line " + (rows.isEmpty() ? 1 : rows.get(rows.size() - 1).line + 1)
                            + " or soon after: a quote is never closed",
                    e);
        }
        return rows;
    }
}
