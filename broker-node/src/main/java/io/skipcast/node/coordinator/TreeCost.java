package io.skipcast.node.coordinator;

import io.skipcast.node.routing.publish.TreeShape;
import java.util.stream.IntStream;

/**
 * Fits the paper's {@code t_c} to the tree that a publish really takes. The paper charges a distributed topic {@code log2 n}
 * hops more than one on a single broker. But the publisher is seldom on that broker, so even that topic takes a hop, and the
 * tree may be shallower. On three brokers the difference is a third of a hop, where the paper has 1.58.
 */
public final class TreeCost {
    private TreeCost() {}

    /** The hops that distributing adds for a publisher on any broker, over the paper's {@code log2 n}. */
    public static double hopsPerDoubling(int brokers, int treeDegree) {
        if (brokers < 2) {
            return 1;
        }
        int distributed = TreeShape.hops(0, IntStream.range(1, brokers).toArray(), treeDegree).stream()
                .mapToInt(TreeShape.Hop::depth)
                .max()
                .orElseThrow();
        double aggregated = 1 - 1.0 / brokers;
        return (distributed - aggregated) * StrictMath.log(2) / StrictMath.log(brokers);
    }
}
