package io.skipcast.benchmarks.process;

import io.skipcast.server.chart.Chart;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Markdown table, padded so that it also reads well in a terminal. */
public final class Markdown {
    private final List<List<String>> rows = new ArrayList<>();

    public Markdown(String... headings) {
        rows.add(List.of(headings));
    }

    public Markdown row(Object... cells) {
        rows.add(Stream.of(cells).map(Markdown::show).toList());
        return this;
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    @Override
    public String toString() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column ->
                        rows.stream().mapToInt(row -> row.get(column).length()).reduce(3, Math::max))
                .toArray();
        List<List<String>> lines = new ArrayList<>(rows);
        lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                String cell = line.get(column);
                text.append("| ").append(cell).append(" ".repeat(widths[column] - cell.length() + 1));
            }
            text.append("|\n");
        }
        return text.toString();
    }

    /** A number with three significant digits or more, and separators. */
    public static String show(Object cell) {
        if (cell instanceof Double number) {
            return Math.abs(number) >= 100 ? show(Math.round(number)) : Chart.number(number);
        }
        return cell instanceof Number
                ? String.format(Locale.ROOT, "%,d", ((Number) cell).longValue())
                : cell.toString();
    }
}
