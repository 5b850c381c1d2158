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
    /** Twice what a broker takes to refresh its status. */
    private static final Duration STEADY = Duration.ofSeconds(2);

    /** More than the keys under which a broker caches the routes of the hot pairs. */
    private static final int FEW_KEYS = 2_000;

    @Option(names = "--topics", description = "How many topics, which 500 pairs of clients share.")
    private int topics = 200_000;

    @Option(
            names = "--lead-in",
            paramLabel = "SECONDS",
            description = "How long the route caches have to fill before cold topics are measured.")
    private double leadInSeconds = 8;

    @Option(names = "--no-speed", description = "Measure only subscribing and the rebuild.")
    private boolean skipsSpeed;

    private final Markdown table = new Markdown("Measure", "Figure", "Compared with", "Ratio");

    public Cold() {
        super("1g");
        warmUpSeconds = 6;
    }

    @Override
    void validate() {
        require(topics >= 500 && topics <= 10_000_000, "--topics is from 500 to 10,000,000");
        require(leadInSeconds >= 0, "--lead-in is not negative");
    }

    @Override
    String measure(Lab lab) throws IOException {
        String cold = PAIRS + " -t " + topics;
        Deployment cluster = lab.skipcast(3);
        warmUp(lab, cluster, cold);
        compareSubscribing(
                lab, cluster, cold, skipsSpeed ? subscribe(lab, cluster, cold) : compareSpeed(lab, cluster, cold));
        crash(cluster, cold);
        return table
                + "\n%s topics, `%s`. The target for cold topics is half of hot pairs.\n"
                        .formatted(Markdown.show(topics), cold)
                + "NATS confirms a subscription before its other nodes know of it, and Skipcast after.\n";
    }

    /** It subscribes twice, since much is compiled again after the first removals. */
    private void warmUp(Lab lab, Deployment cluster, String flags) throws IOException {
        lab.lendAllCores(cluster, true);
        if (skipsSpeed) {
            subscribesPerSecond(cluster, flags);
        } else {
            runTimed(cluster, cluster.target(), flags + " -W " + leadInSeconds);
            warm(cluster, cluster.target(), List.of(PAIRS));
        }
        awaitKeysGone(lab, cluster);
        lab.lendAllCores(cluster, true);
        subscribesPerSecond(cluster, flags);
    }

    /** Returns the subscribes a second of its rounds. */
    private Figures compareSpeed(Lab lab, Deployment cluster, String flags) throws IOException {
        String settled = flags + " -W " + leadInSeconds;
        Figures hot = new Figures();
        Figures cold = new Figures();
        Figures subscribing = new Figures();
        for (int round = 0; round < repeats; round++) {
            awaitKeysGone(lab, cluster);
            hot.add(throughput(runTimed(cluster, cluster.target(), PAIRS)));
            Result result = runTimed(cluster, cluster.target(), settled);
            cold.add(throughput(result));
            subscribing.add(result.setup().subscribesPerSecond());
        }
        table.row("Cold topics, " + THROUGHPUT, cold, hot + " on hot pairs", ratio(cold.median(), hot.median()));
        return subscribing;
    }

    private Figures subscribe(Lab lab, Deployment cluster, String flags) throws IOException {
        Figures subscribing = new Figures();
        for (int round = 0; round < repeats; round++) {
            awaitKeysGone(lab, cluster);
            subscribing.add(subscribesPerSecond(cluster, flags));
        }
        return subscribing;
    }

    private static double subscribesPerSecond(Deployment deployment, String flags) throws IOException {
        double rate = deployment.run(flags + " -i -d 0").setup().subscribesPerSecond();
        progress(deployment.name() + ": " + Markdown.show(rate) + " subscribes a second");
        return rate;
    }

    private void compareSubscribing(Lab lab, Deployment cluster, String flags, Figures own) throws IOException {
        awaitKeysGone(lab, cluster);
        if (Product.NATS.missingProgram().isPresent()) {
            table.row("Subscribes a second", own, "", "");
            return;
        }
        Figures rival = new Figures();
        try (Deployment nats = Product.NATS.start(lab, 3, false)) {
            for (int round = 0; round < repeats; round++) {
                rival.add(subscribesPerSecond(nats, flags));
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

    /** The keys of clients that have left linger for some seconds, and removing them must not disturb the next round. */
    private static void awaitKeysGone(Lab lab, Deployment cluster) {
        lab.lendAllCores(cluster, true);
        for (ServeProcess broker : cluster.brokers()) {
            Wait.until(
                    "the keys of " + broker + " to go",
                    () -> broker.status()
                            .map(status -> status.path("overlay"))
                            .filter(overlay -> overlay.path("keys").asInt() < FEW_KEYS
                                    && overlay.path("links").asInt() < 2 * FEW_KEYS)
                            .isPresent());
        }
        lab.lendAllCores(cluster, false);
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
