package io.skipcast.server.plan;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a column of whole numbers as spreadsheets write them, such as 1,200, 1.200, 1 200, 1200.00 or 1.2E+03. */
final class SubscriberCounts {
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d.,'\u2019_\\h]{0,30}([eE][-+]?\\d{1,2})?");
    private static final Pattern GROUPED =
            Pattern.compile("\\+?([1-9]\\d{0,2}([.,'\u2019_\\h])(?:\\d{2,3}\\2)*\\d{3})(?:(?!\\2)[.,]0+)?");
    private static final Pattern WHOLE_OR_THOUSANDS = Pattern.compile("\\d{1,3}[.,]000");

    private SubscriberCounts() {}

    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    static long[] read(List<Row> rows, int column) {
        // A value in any other form shows that the column was not saved with three decimals.
        List<Row> nonZero = rows.stream()
                .filter(row -> !row.cell(column).matches("0[.,]000"))
                .toList();
        if (!nonZero.isEmpty()
                && nonZero.stream()
                        .allMatch(row ->
                                WHOLE_OR_THOUSANDS.matcher(row.cell(column)).matches())) {
            throw nonZero.get(0)
                    .error("'" + nonZero.get(0).cell(column)
                            + "' may have decimals or thousands; save the numbers without separators");
        }
        if (rows.stream().anyMatch(row -> row.cell(column).matches("\\d{4,}[.,]000"))) {
            return rows.stream()
                    .mapToLong(row -> parse(row, row.cell(column).replaceFirst("[.,]000$", "")))
                    .toArray();
        }
        return rows.stream().mapToLong(row -> parse(row, row.cell(column))).toArray();
    }

    private static long parse(Row row, String cell) {
        if (cell.isEmpty()) {
            throw row.error("the number of subscribers is missing; write 0, or remove the line");
        }
        String problem = "'" + (cell.length() > 40 ? cell.substring(0, 40) + "..." : cell)
                + "' is not a number of subscribers; write a whole number from 0 to " + Integer.MAX_VALUE;
        if (!isNumber(cell) || cell.startsWith("-")) {
            throw row.error(problem);
        }
        Matcher grouped = GROUPED.matcher(cell);
        try {
            return new BigDecimal(grouped.matches() ? grouped.group(1).replaceAll("\\D", "") : cell.replace(',', '.'))
                    .intValueExact();
        } catch (ArithmeticException | NumberFormatException e) {
            throw row.error(problem);
        }
    }
}
