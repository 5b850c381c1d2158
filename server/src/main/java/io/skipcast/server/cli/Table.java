package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Text in aligned columns. */
final class Table {
    /** One long topic or client id must not push every other row off the screen. */
    private static final int MAX_PADDED_WIDTH = 60;

    private final List<List<String>> rows = new ArrayList<>();

    Table(String... headings) {
        if (headings.length > 0) {
            rows.add(List.of(headings));
        }
    }

    Table row(Object... cells) {
        rows.add(Stream.of(cells)
                .map(cell -> Terminal.printable(cell instanceof JsonNode node ? node.asText("-") : cell.toString()))
                .toList());
        return this;
    }

    @Override
    public String toString() {
        Map<Integer, Integer> widths = new HashMap<>();
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths.merge(column, Math.min(MAX_PADDED_WIDTH, row.get(column).length()), Math::max);
            }
        }
        StringJoiner text = new StringJoiner(System.lineSeparator());
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                line.append(cell).append(" ".repeat(Math.max(0, widths.getOrDefault(column, 0) - cell.length()) + 2));
            }
            text.add(line.toString().stripTrailing());
        }
        return text.toString();
    }
}
