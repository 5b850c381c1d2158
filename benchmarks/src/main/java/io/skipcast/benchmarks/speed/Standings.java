package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.server.chart.Chart;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The figures of a comparison, as a table and as a chart. */
final class Standings {
    private final Map<Contest, Map<Product, Figures>> figures = new LinkedHashMap<>();

    void add(Contest contest, Product product, double value) {
        figures.computeIfAbsent(contest, key -> new EnumMap<>(Product.class))
                .computeIfAbsent(product, key -> new Figures())
                .add(value);
    }

    String table() {
        List<Product> products = figures.values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        List<String> headings = new ArrayList<>(List.of("Workload", "Flags"));
        products.forEach(product -> headings.add(product.title()));
        headings.addAll(List.of("Ratio", "Target", "Met"));
        Markdown table = new Markdown(headings.toArray(String[]::new));
        figures.forEach((contest, row) -> {
            String unit = contest.metric() == Contest.Metric.THROUGHPUT ? "" : ", " + contest.metric().unit;
            List<Object> cells = new ArrayList<>(List.of(contest.title() + unit, "`" + contest.flags() + "`"));
            products.forEach(product -> cells.add(Objects.toString(row.get(product), "")));
            Optional<Double> score = score(contest, row);
            cells.add(score.filter(value -> contest.rival() != null)
                    .map(value -> Scenario.ratio(value, 1))
                    .orElse(""));
            cells.add(contest.describeTarget());
            cells.add(score.map(value -> contest.isMetBy(value) ? "yes" : "no").orElse(""));
            table.row(cells.toArray());
        });
        return table.toString();
    }

    String chart() {
        List<Chart> charts = new ArrayList<>();
        figures.forEach((contest, row) -> {
            String sense = contest.metric() == Contest.Metric.THROUGHPUT
                    ? ""
                    : " (" + contest.metric().unit + ", less is better)";
            Chart chart = new Chart(contest.title() + sense);
            row.forEach((product, values) -> chart.bar(product.title(), values.median(), product == Product.SKIPCAST));
            charts.add(chart);
        });
        return Chart.svg(
                "Thousands of deliveries per broker CPU-second",
                Math.min(3, charts.size()),
                charts.toArray(Chart[]::new));
    }

    private static Optional<Double> score(Contest contest, Map<Product, Figures> row) {
        Optional<Double> own = Optional.ofNullable(row.get(Product.SKIPCAST)).map(Figures::median);
        if (contest.rival() == null) {
            return own;
        }
        return Optional.ofNullable(row.get(contest.rival()))
                .map(Figures::median)
                .filter(rival -> rival > 0)
                .flatMap(rival -> own.map(value -> value / rival));
    }
}
