package io.skipcast.benchmarks.placement;

import io.skipcast.benchmarks.placement.Gains.Case;
import io.skipcast.benchmarks.placement.Gains.Figures;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.node.coordinator.Overview;
import io.skipcast.placement.WhatIf;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * What placement buys on real brokers. One cluster serves every case, but only one crowd at a time, since subscribers that
 * are not placed would still count in the plan.
 */
@Command(
        name = "placed",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Broker CPU, link bytes and latency for SDK subscribers on Zipf topics, placed against round-robin.")
public final class PlacedClients implements Callable<Integer> {
    /** The optimising compilers of several JVMs would hold a small machine for longer than the whole run. */
    private static final List<String> JVM_FLAGS =
            List.of("-Xms512m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    /** Two plans. */
    private static final int CALM_SECONDS = 4;

    private static final int MAX_SETTLING_SECONDS = 30;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--brokers", description = "The size of the cluster.")
    private int brokers = 4;

    @Option(names = "--subscribers", description = "SDK clients, of one topic each.")
    private int subscribers = 1_000;

    @Option(names = "--topics", description = "Topics, which are all published to equally often.")
    private int topics = 50;

    @Option(names = "--delays", split = ",", paramLabel = "MS", description = "What is added to each hop.")
    private List<Integer> delaysMillis = List.of(0, 1, 15);

    @Option(names = "--skews", split = ",", paramLabel = "EXPONENT", description = "Of the topics' Zipf law.")
    private List<Double> skews = List.of(0.7, 1.4);

    @Option(names = "--rates", split = ",", paramLabel = "RATE", description = "Publishes a second, in all.")
    private List<Integer> rates = List.of(100, 400);

    @Option(names = "--seconds", description = "The measured time of each case.")
    private double seconds = 10;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "The load before the first case.")
    private double warmUpSeconds = 8;

    @Option(names = "--jvm-flag", paramLabel = "FLAG", description = "A further flag for the brokers' JVMs.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for the brokers.")
    private List<String> settings = new ArrayList<>();

    private final long startNanos = System.nanoTime();
    private final Gains gains = new Gains();
    private int crowds;

    @Override
    public Integer call() throws IOException {
        validate();
        List<String> java = new ArrayList<>(List.of(Child.jdk("java")));
        java.addAll(JVM_FLAGS);
        java.addAll(jvmFlags);
        List<String> allSettings = new ArrayList<>(List.of("event-loops=1"));
        allSettings.addAll(settings);
        try (Scratch scratch = new Scratch("placed");
                DelayedCluster cluster = new DelayedCluster(brokers, scratch.path(), java, allSettings)) {
            cluster.start();
            try (Crowd crowd = crowd(skews.get(0))) {
                progress("warming up");
                crowd.connect(cluster.addresses(), true);
                crowd.publish(Collections.max(rates), warmUpSeconds);
            }
            for (int delayMillis : delaysMillis) {
                compare(cluster, delayMillis);
            }
            spec.commandLine().getOut().println(gains);
            scratch.succeed();
        }
        return ExitCode.OK;
    }

    private void validate() {
        require(brokers >= 2 && subscribers >= 1, "it takes 2 or more --brokers, and 1 or more --subscribers");
        require(topics >= 1 && topics <= Overview.MAX_TOPICS, "--topics is from 1 to " + Overview.MAX_TOPICS);
        require(Collections.min(delaysMillis) >= 0, "--delays are not negative");
        require(skews.stream().allMatch(skew -> skew >= 0 && Double.isFinite(skew)), "--skews are 0 or more");
        require(Collections.min(rates) >= 1, "--rates are positive");
        require(seconds > 0 && warmUpSeconds >= 0, "--seconds is positive, and --warm-up is not negative");
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), otherwise);
        }
    }

    /** Round-robin goes first, which gives the brokers time to measure the new delay. */
    private void compare(DelayedCluster cluster, int delayMillis) throws IOException {
        cluster.delay(Duration.ofMillis(delayMillis));
        Map<Case, Figures> roundRobin = new HashMap<>();
        for (boolean placed : List.of(false, true)) {
            for (double skew : skews) {

                try (Crowd crowd = crowd(skew)) {
                    crowd.connect(cluster.addresses(), placed);
                    for (int rate : rates) {
                        Case point = new Case(delayMillis, skew, rate);
                        settle(crowd, rate, placed ? CALM_SECONDS : 1);
                        Figures figures = measure(cluster, crowd, rate);
                        progress("%d ms, skew %s, %d a second, %s: %s"
                                .formatted(delayMillis, skew, rate, placed ? "placed" : "round-robin", figures));
                        if (placed) {
                            gains.add(
                                    point, Objects.requireNonNull(roundRobin.get(point)), figures, cluster.overview());
                        } else {
                            roundRobin.put(point, figures);
                        }
                    }
                }
            }
        }
    }

    /** Topics of its own keep a crowd from inheriting the last one's routes, costs and seats. */
    private Crowd crowd(double skew) {
        return new Crowd(String.format(Locale.ROOT, "scores/%03d", crowds++), WhatIf.zipf(topics, subscribers, skew));
    }

    /** Fills the route caches and gives the brokers costs to measure, until nobody has moved for a while or time is up. */
    private static void settle(Crowd crowd, int rate, int calmSeconds) {
        for (int spent = 0, calm = 0; calm < calmSeconds && spent < MAX_SETTLING_SECONDS; spent++) {
            calm = crowd.publish(rate, 1).moves() == 0 ? calm + 1 : 0;
        }
    }

    private Figures measure(DelayedCluster cluster, Crowd crowd, int rate) {
        long bytesBefore = cluster.linkBytes();
        double cpuBefore = cluster.cpuSeconds();
        Crowd.Window window = crowd.publish(rate, seconds);
        double cpuSeconds = cluster.cpuSeconds() - cpuBefore;
        return new Figures(window, cpuSeconds, cluster.linkBytes() - bytesBefore, crowd.brokersPerTopic());
    }

    private void progress(String step) {
        System.err.printf(Locale.ROOT, "%4.0f s: %s%n", (System.nanoTime() - startNanos) / 1e9, step);
    }
}
