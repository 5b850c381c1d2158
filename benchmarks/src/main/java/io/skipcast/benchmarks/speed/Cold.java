package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Where a Skip Graph is weakest: many topics, each with one subscriber and rarely a message. */
@Command(
        name = "cold",
        description = "Per-user topics on three brokers: their speed, subscribing, and rebuilding after a crash.")
public final class Cold extends Scenario {
    /** Longer than a broker takes to refresh its status. */
    private static final Duration STEADY = Duration.ofSeconds(4);

    /** Long enough to fill the route caches, and to collect the garbage of subscribing. */
    private static final int LEAD_IN_SECONDS = 15;

    @Option(names = "--topics", description = "How many topics, which 500 pairs of clients share.")
    private int topics = 200_000;

    private final Markdown table = new Markdown("Measure", "Figure", "Compared with", "Ratio");

    public Cold() {
        super("1g");
        seconds = 6;
    }

    @Override
    void validate() {
        require(topics >= 500 && topics <= 10_000_000, "--topics is from 500 to 10,000,000");
    }

    @Override
    String measure(Lab lab) throws IOException {
        String cold = PAIRS + " -t " + topics;
        Deployment cluster = lab.skipcast(3);
        warm(cluster, cluster.target(), List.of(PAIRS));
        String settled = cold + " -W " + LEAD_IN_SECONDS;
        runTimed(cluster, cluster.target(), settled);
        Figures hotSpeed = new Figures();
        Figures coldSpeed = new Figures();
        Figures subscribing = new Figures();
        for (int round = 0; round < repeats; round++) {
            awaitSteadyOverlay(cluster.brokers());
            warm(cluster, cluster.target(), List.of(PAIRS));
            hotSpeed.add(throughput(runTimed(cluster, cluster.target(), PAIRS)));
            Result result = runTimed(cluster, cluster.target(), settled);
            coldSpeed.add(throughput(result));
            subscribing.add(result.setup().subscribesPerSecond());
        }
        table.row(
                "Cold topics, " + THROUGHPUT,
                coldSpeed,
                hotSpeed + " on hot pairs",
                ratio(coldSpeed.median(), hotSpeed.median()));
        compareSubscribing(lab, cluster, cold, subscribing);
        crash(cluster, cold);
        return table
                + "\n%s topics, `%s`. The target for cold topics is half of hot pairs.\n"
                        .formatted(Markdown.show(topics), cold)
                + "NATS confirms a subscription before its other nodes know of it, and Skipcast after.\n";
    }

    private void compareSubscribing(Lab lab, Deployment cluster, String flags, Figures own) throws IOException {
        if (Product.NATS.missingProgram().isPresent()) {
            table.row("Subscribes a second", own, "", "");
            return;
        }
        awaitSteadyOverlay(cluster.brokers());
        Figures rival = new Figures();
        try (Deployment nats = Product.NATS.start(lab, 3, false)) {
            for (int round = 0; round < repeats; round++) {
                rival.add(nats.run(flags + " -i -d 0").setup().subscribesPerSecond());
                Wait.hold(Duration.ofSeconds(1));
            }
        }
        table.row("Subscribes a second", own, rival + " on NATS", ratio(own.median(), rival.median()));
    }

    /** All the subscribers are on the survivors, so every key must be inserted again. */
    private void crash(Deployment cluster, String flags) throws IOException {
        List<ServeProcess> survivors = cluster.brokers().subList(0, 2);
        try (Load load =
                cluster.open(cluster.targetAt(cluster.ports().subList(0, 2)), flags + " -D 30 -n " + topics / 500)) {
            awaitSteadyOverlay(cluster.brokers());
            long killedNanos = System.nanoTime();
            table.row("After `kill -9`, seconds until the survivors serve", cluster.crashLast(), "", "");
            table.row(
                    "Seconds until the Skip Graph is rebuilt",
                    (awaitSteadyOverlay(survivors) - killedNanos) / 1e9,
                    "",
                    "");
            checked(cluster, flags + " after the crash", load.run());
        }
    }

    /** Waits until keys and links have stopped changing, and returns when they last did. */
    private static long awaitSteadyOverlay(List<ServeProcess> brokers) {
        long startNanos = System.nanoTime();
        long changedNanos = startNanos;
        List<String> last = overlays(brokers);
        while (System.nanoTime() - changedNanos < STEADY.toNanos()) {
            if (changedNanos - startNanos > Wait.PATIENCE.toNanos()) {
                throw new RunFailure("the Skip Graph is still changing after " + Wait.PATIENCE.toSeconds() + " s");
            }
            Wait.hold(Duration.ofMillis(200));
            List<String> now = overlays(brokers);
            if (!now.equals(last)) {
                changedNanos = System.nanoTime();
                last = now;
            }
        }
        return changedNanos;
    }

    private static List<String> overlays(List<ServeProcess> brokers) {
        return brokers.stream()
                .map(broker -> broker.status()
                        .map(status -> status.path("overlay").toString())
                        .orElse(""))
                .toList();
    }
}
