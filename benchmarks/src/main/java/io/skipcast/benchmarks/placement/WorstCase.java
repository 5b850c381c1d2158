package io.skipcast.benchmarks.placement;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.node.coordinator.TreeCost;
import io.skipcast.placement.Costs;
import io.skipcast.placement.Planner;
import io.skipcast.placement.StandardPolicy;
import io.skipcast.placement.WhatIf;
import java.util.List;
import java.util.Locale;

/** Looks for the load and network on which the default policy does worst against a load balancer, on a small cluster. */
final class WorstCase {
    private static final List<Integer> SIZES = List.of(2, 3, 4, 5, 6, 7, 8, 16);
    private static final List<Double> SKEWS = List.of(0.5, 1.0, 1.5);
    private static final List<Double> HOP_MILLIS = List.of(0.1, 0.3, 1.0, 2.0, 5.0, 10.0);
    private static final double SUBSCRIBER_MILLIS = 0.01;
    private static final int SUBSCRIBERS_PER_BROKER = 250;
    private static final int TOPICS = 50;
    private static final long SEED = 1;

    private WorstCase() {}

    static Markdown table() {
        Markdown table =
                new Markdown("Brokers", "Worst delay against random, with t_c one hop", "With t_c as measured");
        for (int brokers : SIZES) {
            table.row(brokers, times(delayRatio(brokers, 1)), times(delayRatio(brokers)));
        }
        return table;
    }

    /** With the {@code t_c} that a leader would take from its links. */
    static double delayRatio(int brokers) {
        return delayRatio(brokers, TreeCost.hopsPerDoubling(brokers, SimulatedCluster.TREE_DEGREE));
    }

    /** The highest ratio of the mean delay down the real tree to random placement's, if {@code t_c} is so many hops. */
    static double delayRatio(int brokers, double hops) {
        double worst = 0;
        for (double skew : SKEWS) {
            long[] topics = WhatIf.zipf(TOPICS, (long) brokers * SUBSCRIBERS_PER_BROKER, skew);
            for (double hopMillis : HOP_MILLIS) {
                SimulatedCluster cluster =
                        new SimulatedCluster(brokers, topics, new Costs(hopMillis, SUBSCRIBER_MILLIS), SEED);
                double randomMillis = cluster.measure().treeMillis();
                cluster.settle(new Planner(StandardPolicy.THRESHOLD), new Costs(hops * hopMillis, SUBSCRIBER_MILLIS));
                worst = Math.max(worst, cluster.measure().treeMillis() / randomMillis);
            }
        }
        return worst;
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2f×", ratio);
    }
}
