package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.server.chart.Chart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The figures of a comparison, as tables and as a chart. */
final class Standings {
    /** A broker as it ran, with its version in its name, and what it does with a persistent subscriber's messages. */
    record Runner(Product product, String name, Storage storage) {}

    private record Score(String name, Storage storage, Figures figures) {}

    private final Map<Contest, Map<Product, Score>> scores = new LinkedHashMap<>();
    private final Map<Contest, Score> baselines = new HashMap<>();

    void add(Contest contest, Runner runner, double value) {
        scores.computeIfAbsent(contest, key -> new EnumMap<>(Product.class))
                .computeIfAbsent(runner.product, key -> new Score(runner.name, runner.storage, new Figures()))
                .figures
                .add(value);
    }

    void addBaseline(Contest contest, double value) {
        String name = Objects.requireNonNull(contest.baseline()).name();
        baselines
                .computeIfAbsent(contest, key -> new Score(name, Storage.NONE, new Figures()))
                .figures
                .add(value);
    }

    /** Each row against its target. */
    Markdown targets() {
        Markdown table =
                new Markdown("Workload", "Flags", "Skipcast", "Against", "Its figure", "Ratio", "Target", "Met");
        scores.forEach((contest, row) -> {
            Optional<Score> other = yardstick(contest, row);
            Optional<Double> outcome = outcome(contest, row);
            table.row(
                    titleWithUnit(contest),
                    "`" + contest.flags() + "`",
                    cell(row, Product.SKIPCAST),
                    other.map(Score::name).orElse(""),
                    other.map(score -> score.figures.toString()).orElse(""),
                    outcome.filter(value -> contest.hasRatio())
                            .map(value -> Scenario.ratio(value, 1))
                            .orElse(""),
                    contest.describeTarget(),
                    outcome.map(value -> contest.isMetBy(value) ? "yes" : "no").orElse(""));
        });
        return table;
    }

    /** All brokers side by side, in the rows that store nothing. */
    Markdown field() {
        Map<Contest, Map<Product, Score>> rows = new LinkedHashMap<>(scores);
        rows.entrySet()
                .removeIf(row -> row.getKey().isPersistent() || row.getValue().size() == 1);
        Map<Product, String> names = new EnumMap<>(Product.class);
        rows.values().forEach(row -> row.forEach((product, score) -> names.put(product, score.name)));
        List<String> headings = new ArrayList<>(List.of("Workload"));
        headings.addAll(names.values());
        Markdown table = new Markdown(headings.toArray(String[]::new));
        rows.forEach((contest, row) -> {
            List<String> cells = new ArrayList<>(List.of(titleWithUnit(contest)));
            names.keySet().forEach(product -> cells.add(cell(row, product)));
            table.row(cells.toArray());
        });
        return table;
    }

    /** The rows with persistent subscribers, where a figure means little without what it promises. */
    Markdown stored() {
        Markdown table = new Markdown("Workload", "Broker", "Figure", "Copies on disk", "fsync");
        scores.forEach((contest, row) -> {
            if (contest.isPersistent()) {
                row.values()
                        .forEach(score -> table.row(
                                contest.title(),
                                score.name,
                                score.figures,
                                score.storage.copies(),
                                score.storage.fsync()));
            }
        });
        return table;
    }

    String chart() {
        List<Chart> charts = new ArrayList<>();
        scores.forEach((contest, row) -> {
            String sense = contest.metric().isSpeed() ? "" : " (" + contest.metric().unit + ", less is better)";
            Chart chart = new Chart(contest.title() + sense);
            row.forEach((product, score) -> chart.bar(score.name, score.figures.median(), product == Product.SKIPCAST));
            Optional.ofNullable(baselines.get(contest))
                    .ifPresent(score -> chart.bar("Itself, " + score.name, score.figures.median(), false));
            charts.add(chart);
        });
        return Chart.svg(
                "Thousands of deliveries per broker CPU-second",
                Math.max(1, Math.min(2, charts.size())),
                charts.toArray(Chart[]::new));
    }

    /** The baseline, or the faster of the rivals that ran. */
    private Optional<Score> yardstick(Contest contest, Map<Product, Score> row) {
        return Optional.ofNullable(baselines.get(contest))
                .or(() -> contest.rivals().stream()
                        .flatMap(rival -> Optional.ofNullable(row.get(rival)).stream())
                        .max(Comparator.comparingDouble(score -> score.figures.median())));
    }

    private Optional<Double> outcome(Contest contest, Map<Product, Score> row) {
        Optional<Double> own = Optional.ofNullable(row.get(Product.SKIPCAST)).map(score -> score.figures.median());
        if (!contest.hasRatio()) {
            return own;
        }
        return yardstick(contest, row)
                .map(score -> score.figures.median())
                .filter(other -> other > 0)
                .flatMap(other -> own.map(value -> value / other));
    }

    private static String cell(Map<Product, Score> row, Product product) {
        Score score = row.get(product);
        return score == null ? "" : score.figures.toString();
    }

    private static String titleWithUnit(Contest contest) {
        return contest.title() + (contest.metric().isSpeed() ? "" : ", " + contest.metric().unit);
    }
}
