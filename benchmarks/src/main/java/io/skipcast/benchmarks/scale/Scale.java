package io.skipcast.benchmarks.scale;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.routing.publish.TreeShape;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sets the Skip Graph and the tree against a replicated table with a direct mesh, whose figures are arithmetic. */
@Command(
        name = "scale",
        mixinStandardHelpOptions = true,
        description = "Routing state and traffic on 4 to 1,024 simulated brokers.")
public final class Scale implements Runnable {
    private static final int SAMPLES = 200;

    @Option(names = "--filters", description = "Distinct filters on each broker (${DEFAULT-VALUE}).")
    private int filters = 100;

    @Option(names = "--hot", description = "Hot topics whose routes each broker caches (${DEFAULT-VALUE}).")
    private int hotTopics = 10;

    @Override
    public void run() {
        Markdown table = new Markdown(
                "Brokers",
                "Entries per broker",
                "Table",
                "Messages per subscribe",
                "Mesh",
                "Messages per cold lookup",
                "Copies from the publisher",
                "Mesh",
                "Hops to the last broker");
        IntStream.of(4, 16, 64, 256, 1_024).forEach(brokers -> addRow(table, brokers));
        System.out.println(table);
    }

    private void addRow(Markdown table, int brokers) {
        Random random = new Random(brokers);
        SimulatedOverlay overlay = new SimulatedOverlay(brokers, random);
        int topics = brokers * filters;
        IntStream.range(0, topics).forEach(topic -> overlay.subscribe(random.nextInt(brokers), "user/" + topic));
        IntStream.range(0, brokers * hotTopics)
                .forEach(i -> overlay.watch(i % brokers, "user/" + random.nextInt(topics)));
        double entries = overlay.meanKeysAndLinks() + hotTopics;
        double lookup = mean(() -> overlay.lookUp(random.nextInt(brokers), "user/" + random.nextInt(topics)));
        double subscribe = mean(
                () -> overlay.subscribe(random.nextInt(brokers), "user/" + random.nextLong(topics, Long.MAX_VALUE)));
        List<TreeShape.Hop> hops =
                TreeShape.hops(0, IntStream.range(1, brokers).toArray(), RoutingOptions.DEFAULTS.treeDegree());
        table.row(
                brokers,
                entries,
                topics,
                subscribe,
                2 * (brokers - 1),
                lookup,
                hops.stream().filter(hop -> hop.from() == 0).count(),
                brokers - 1,
                hops.stream().mapToInt(TreeShape.Hop::depth).max().orElseThrow());
    }

    private static double mean(IntSupplier messages) {
        return IntStream.generate(messages).limit(SAMPLES).average().orElseThrow();
    }
}
