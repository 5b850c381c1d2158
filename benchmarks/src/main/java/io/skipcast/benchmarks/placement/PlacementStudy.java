package io.skipcast.benchmarks.placement;

import io.skipcast.benchmarks.placement.SimulatedCluster.Result;
import io.skipcast.placement.Costs;
import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Mode;
import io.skipcast.placement.Planner;
import io.skipcast.placement.StandardPolicy;
import io.skipcast.placement.WhatIf;
import io.skipcast.server.chart.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints the tables of docs/placement.md, and draws its pictures. It is seeded, and times nothing. */
@Command(
        name = "placement",
        mixinStandardHelpOptions = true,
        description =
                "Simulates each placement policy on 16 to 1,024 brokers, and the default's worst case on small clusters.")
public final class PlacementStudy implements Callable<Integer> {
    static final String RANDOM = "random";

    private static final List<Integer> SIZES = List.of(16, 32, 64, 128, 256, 512, 1_024);
    private static final int SUBSCRIBERS_PER_BROKER = 10_000;
    private static final int TOPICS = 1_000;
    private static final long SEED = 1;
    private static final int CURVE_POINTS = 100;

    /** One way of placing, on one cluster. */
    record Run(int brokers, String policy, Result result, int plans, long guarded) {}

    @Option(names = "--pictures", paramLabel = "DIR", description = "Where to draw (default: ${DEFAULT-VALUE}).")
    private Path directory = Path.of("target/placement");

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new PlacementStudy()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        Files.createDirectories(directory);
        Files.writeString(directory.resolve("placement-threshold.svg"), thresholdPicture());
        System.out.println("brokers policy          width  model-ms  tree-ms   copies  fullest  plans  guarded");
        Map<String, List<Run>> runs = new LinkedHashMap<>();
        for (int brokers : SIZES) {
            for (Run run : compare(brokers)) {
                runs.computeIfAbsent(run.policy, unused -> new ArrayList<>()).add(run);
                print(run);
            }
        }
        Files.writeString(directory.resolve("placement-scale.svg"), scalePicture(runs));
        System.out.print("\n" + WorstCase.table());
        return 0;
    }

    /** Random placement first, and then each policy from that same start. */
    static List<Run> compare(int brokers) {
        long[] topics = WhatIf.zipf(TOPICS, (long) brokers * SUBSCRIBERS_PER_BROKER, 1);
        List<Run> runs = new ArrayList<>();
        runs.add(new Run(brokers, RANDOM, new SimulatedCluster(brokers, topics, Costs.PAPER, SEED).measure(), 0, 0));
        for (StandardPolicy policy : StandardPolicy.values()) {
            // Once is enough: it takes the longest by far, and ends up level with random placement.
            if (policy == StandardPolicy.DISTRIBUTE && brokers > SIZES.get(0)) {
                continue;
            }
            SimulatedCluster cluster = new SimulatedCluster(brokers, topics, Costs.PAPER, SEED);
            int plans = cluster.settle(new Planner(policy), Costs.PAPER);
            runs.add(new Run(brokers, policy.label(), cluster.measure(), plans, cluster.guarded()));
        }
        return runs;
    }

    /** The paper's Figure 1, and beside it what its rule would do to a topic that fits one broker. */
    static String thresholdPicture() {
        double[] popularities = IntStream.rangeClosed(0, CURVE_POINTS)
                .mapToDouble(i -> Math.pow(1e-4, (double) i / CURVE_POINTS))
                .toArray();
        Chart paper = new Chart("The paper's Figure 1, for several s_unit")
                .logX("popularity p_t")
                .y("aggregated less distributed (ms)");
        for (int unit : List.of(1_000, 5_000, SUBSCRIBERS_PER_BROKER, 20_000)) {
            paper.line(
                    String.format(Locale.ROOT, "%,d", unit),
                    popularities,
                    DoubleStream.of(popularities)
                            .map(model(unit)::differenceMillis)
                            .toArray());
        }
        DelayModel model = model(SUBSCRIBERS_PER_BROKER);
        paper.mark("p* at 10,000", model.threshold());
        long[] sizes = DoubleStream.of(popularities)
                .mapToLong(p -> Math.round(p * model.allSubscribers()))
                .toArray();
        Chart guard = new Chart("One topic on 16 brokers of 10,000 subscribers")
                .logX("popularity p_t")
                .y("delay (ms)")
                .line(
                        "aggregated",
                        popularities,
                        LongStream.of(sizes)
                                .mapToDouble(size -> model.delayMillis(size, model.narrowest(size)))
                                .toArray())
                .line(
                        "distributed",
                        popularities,
                        LongStream.of(sizes)
                                .mapToDouble(size -> model.delayMillis(size, model.widest(size)))
                                .toArray())
                .mark("p*", model.threshold())
                .mark("guard", model.popularity(smallestDistributed(model)));
        return Chart.svg("When distributing a topic pays, with t_c = 1 ms and t_p = 1 µs", 2, paper, guard);
    }

    private static long smallestDistributed(DelayModel model) {
        return LongStream.rangeClosed(1, model.allSubscribers())
                .filter(size -> StandardPolicy.THRESHOLD.decide("", size, model).mode() == Mode.DISTRIBUTED)
                .findFirst()
                .orElseThrow();
    }

    private static String scalePicture(Map<String, List<Run>> runs) {
        return Chart.svg(
                "10,000 subscribers a broker on 1,000 Zipf topics, with t_c = 1 ms and t_p = 1 µs",
                2,
                lines(new Chart("Mean delay by subscriber, down the real tree").y("ms"), runs, Result::treeMillis),
                lines(new Chart("Copies between brokers per publish").logY("copies"), runs, Result::copiesPerPublish));
    }

    private static Chart lines(Chart chart, Map<String, List<Run>> runs, ToDoubleFunction<Result> figure) {
        runs.forEach((policy, series) -> {
            if (series.size() > 1) {
                chart.line(
                        policy,
                        series.stream().mapToDouble(Run::brokers).toArray(),
                        series.stream().map(Run::result).mapToDouble(figure).toArray());
            }
        });
        return chart.logX("brokers");
    }

    private static DelayModel model(int unit) {
        int brokers = SIZES.get(0);
        return new DelayModel(Costs.PAPER, brokers, (long) brokers * unit, DelayModel.DEFAULT_UNIT_FLOOR);
    }

    private static void print(Run run) {
        Result result = run.result;
        System.out.printf(
                Locale.ROOT,
                "%7d %-14s %7.2f %8.3f %8.3f %8.2f %8.3f %6d %8d%n",
                run.brokers,
                run.policy,
                result.brokersPerTopic(),
                result.modelMillis(),
                result.treeMillis(),
                result.copiesPerPublish(),
                result.fullest(),
                run.plans,
                run.guarded);
    }
}
