package io.skipcast.benchmarks.speed;

import static io.skipcast.benchmarks.speed.Product.HIVEMQ;
import static io.skipcast.benchmarks.speed.Product.JETSTREAM;
import static io.skipcast.benchmarks.speed.Product.NATS;
import static io.skipcast.benchmarks.speed.Product.RABBITMQ;
import static io.skipcast.benchmarks.speed.Scenario.FAN_OUT;
import static io.skipcast.benchmarks.speed.Scenario.PAIRS;

import io.skipcast.server.chart.Chart;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of the comparison. Its target is a multiple of the best rival or of a baseline, or else a figure by itself.
 *
 * @param flags those of {@code skipcast bench}
 */
record Contest(
        String key,
        String title,
        String flags,
        int brokers,
        Metric metric,
        List<Product> rivals,
        @Nullable Baseline baseline,
        double target) {
    enum Metric {
        THROUGHPUT(Scenario.THROUGHPUT),
        THROUGHPUT_UNDER_CHURN(Scenario.THROUGHPUT),
        /** Throughput of a JVM that has had only a few seconds of load. */
        EARLY_THROUGHPUT(Scenario.THROUGHPUT),
        P99("ms"),
        MEMORY("KB");

        final String unit;

        Metric(String unit) {
            this.unit = unit;
        }

        boolean isSpeed() {
            return unit.equals(Scenario.THROUGHPUT);
        }
    }

    /** Skipcast itself, under an easier load. */
    record Baseline(String name, String flags) {}

    static final int JOINS_PER_SECOND = 500;
    static final int EARLY_SECONDS = 5;

    private static final String PERSISTENT = "-s 100 -w 100 -q 1 -k";
    private static final String SESSIONS = FAN_OUT + " -q 1 -5";
    private static final String WIDE_FAN_OUT = "-s 5000 -w 100";
    private static final Baseline CLEAN = new Baseline("clean sessions", SESSIONS);

    /**
     * The headline rows come first, up to memory, so that a run that is cut short has them. TLS is the last of them on the
     * lone broker, because it changes what the JIT makes of plain sockets.
     */
    static final List<Contest> ALL = List.of(
            race("fanout-qos0", "Fan-out, QoS 0", FAN_OUT, 1, 3, NATS),
            race("pairs-qos1", "Pairs, QoS 1", PAIRS + " -q 1", 1, 1.2, NATS),
            solo("sessions", "1,000 persistent sessions", SESSIONS + " -k", 1, Metric.THROUGHPUT, CLEAN, 0.8),
            solo(
                    "churn",
                    "Fan-out under churn",
                    WIDE_FAN_OUT + " --churn " + JOINS_PER_SECOND,
                    1,
                    Metric.THROUGHPUT_UNDER_CHURN,
                    new Baseline("no churn", WIDE_FAN_OUT),
                    0.7),
            solo(
                    "tls",
                    "Fan-out over TLS",
                    FAN_OUT + " --tls",
                    1,
                    Metric.THROUGHPUT,
                    new Baseline("plain", FAN_OUT),
                    0.7),
            solo(
                    "cluster-sessions",
                    "Three brokers, 1,000 persistent sessions",
                    SESSIONS + " -k",
                    3,
                    Metric.THROUGHPUT,
                    CLEAN,
                    0.6),
            race("durable", "Three brokers, durable pairs", PAIRS + " -q 1 -k", 3, 3, JETSTREAM, RABBITMQ),
            solo(
                    "warm-up",
                    "Pairs after " + EARLY_SECONDS + " s on a new JVM",
                    PAIRS + " -q 1",
                    1,
                    Metric.EARLY_THROUGHPUT,
                    new Baseline("warm", PAIRS + " -q 1"),
                    0.85),
            new Contest(
                    "memory",
                    "Memory per idle connection",
                    "-i -s 10000 -t 10000",
                    1,
                    Metric.MEMORY,
                    List.of(),
                    null,
                    3),
            race("cluster-fanout", "Three brokers, fan-out", FAN_OUT, 3, 1.5, NATS),
            race("cluster-pairs", "Three brokers, pairs", PAIRS, 3, 1, NATS),
            race("cluster-persistent", "Three brokers, persistent", PERSISTENT, 3, 10, HIVEMQ),
            race("fanout-qos1", "Fan-out, QoS 1", FAN_OUT + " -q 1", 1, 1.2, NATS),
            race("pairs-qos0", "Pairs, QoS 0", PAIRS, 1, 1.2, NATS),
            race("fanin", "Fan-in, QoS 1", "-p 500 -t 500 -s 1 -f -w 8 -q 1", 1, 6, HIVEMQ),
            race("single", "Fan-out, one at a time", "-s 1000 -w 1", 1, 1, NATS),
            new Contest("latency", "p99 at 20/s to 1,000", "-s 1000 -r 20", 1, Metric.P99, List.of(NATS), null, 1),
            race("persistent", "Persistent, QoS 1", PERSISTENT, 1, 20, HIVEMQ));

    private static Contest race(String key, String title, String flags, int brokers, double target, Product... rivals) {
        return new Contest(key, title, flags, brokers, Metric.THROUGHPUT, List.of(rivals), null, target);
    }

    private static Contest solo(
            String key, String title, String flags, int brokers, Metric metric, Baseline baseline, double target) {
        return new Contest(key, title, flags, brokers, metric, List.of(), baseline, target);
    }

    /** A rival always takes part, even where it must do without a cluster or without acknowledgements. */
    boolean admits(Product product) {
        boolean open = baseline == null && brokers == 1;
        return rivals.contains(product)
                || switch (product) {
                    case SKIPCAST -> true;
                    case NATS -> open && !flags.contains("-q");
                    case JETSTREAM -> false;
                    case RABBITMQ -> open && !isPersistent() && metric != Metric.MEMORY;
                    case HIVEMQ, MOSQUITTO -> open;
                };
    }

    boolean isPersistent() {
        return flags.contains("-k");
    }

    int sizeOf(Product product) {
        return product.clusters() ? brokers : 1;
    }

    boolean hasRatio() {
        return baseline != null || !rivals.isEmpty();
    }

    /** Takes the ratio, or Skipcast's own figure if there is none. */
    boolean isMetBy(double figure) {
        return metric.isSpeed() ? figure >= target : figure <= target;
    }

    String describeTarget() {
        return (metric.isSpeed() ? "≥ " : "≤ ") + Chart.number(target) + (hasRatio() ? "×" : " " + metric.unit);
    }
}
