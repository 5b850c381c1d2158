package io.skipcast.benchmarks.speed;

import static io.skipcast.benchmarks.speed.Product.HIVEMQ;
import static io.skipcast.benchmarks.speed.Product.NATS;
import static io.skipcast.benchmarks.speed.Scenario.FAN_OUT;
import static io.skipcast.benchmarks.speed.Scenario.PAIRS;

import io.skipcast.server.chart.Chart;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of the comparison.
 *
 * @param rival whom the target is a multiple of, or null if it is a figure by itself
 */
record Contest(
        String key,
        String title,
        String flags,
        int brokers,
        Metric metric,
        @Nullable Product rival,
        double target) {
    enum Metric {
        THROUGHPUT(Scenario.THROUGHPUT),
        P99("ms"),
        MEMORY("KB");

        final String unit;

        Metric(String unit) {
            this.unit = unit;
        }
    }

    private static final String PERSISTENT = "-s 100 -w 100 -q 1 -k";

    static final List<Contest> ALL = List.of(
            speed("fanout-qos0", "Fan-out, QoS 0", FAN_OUT, 1, NATS, 2),
            speed("fanout-qos1", "Fan-out, QoS 1", FAN_OUT + " -q 1", 1, NATS, 1.2),
            speed("pairs-qos0", "Pairs, QoS 0", PAIRS, 1, NATS, 1.2),
            speed("pairs-qos1", "Pairs, QoS 1", PAIRS + " -q 1", 1, NATS, 0.8),
            speed("fanin", "Fan-in, QoS 1", "-p 500 -t 500 -s 1 -f -w 8 -q 1", 1, HIVEMQ, 6),
            speed("persistent", "Persistent, QoS 1", PERSISTENT, 1, HIVEMQ, 20),
            speed("single", "Fan-out, one at a time", "-s 1000 -w 1", 1, NATS, 1),
            new Contest("latency", "p99 at 20/s to 1,000", "-s 1000 -r 20", 1, Metric.P99, NATS, 1),
            speed("cluster-fanout", "Three brokers, fan-out", FAN_OUT, 3, NATS, 1.5),
            speed("cluster-pairs", "Three brokers, pairs", PAIRS, 3, NATS, 1),
            speed("cluster-persistent", "Three brokers, persistent", PERSISTENT, 3, HIVEMQ, 10),
            new Contest("memory", "Memory per idle connection", "-i -s 10000 -t 10000", 1, Metric.MEMORY, null, 5));

    private static Contest speed(String key, String title, String flags, int brokers, Product rival, double target) {
        return new Contest(key, title, flags, brokers, Metric.THROUGHPUT, rival, target);
    }

    /** A rival always takes part, even where it must do without a cluster or without acknowledgements. */
    boolean admits(Product product) {
        return product == rival || ((brokers == 1 || product.clusters()) && !(product == NATS && flags.contains("-q")));
    }

    boolean isPersistent() {
        return flags.contains("-k");
    }

    int sizeOf(Product product) {
        return product.clusters() ? brokers : 1;
    }

    /** Takes the ratio to the rival, or Skipcast's own figure if there is none. */
    boolean isMetBy(double figure) {
        return metric == Metric.THROUGHPUT ? figure >= target : figure <= target;
    }

    String describeTarget() {
        return (metric == Metric.THROUGHPUT ? "≥ " : "≤ ")
                + Chart.number(target)
                + (rival == null ? " " + metric.unit : "× " + rival.title());
    }
}
