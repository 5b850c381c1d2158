package io.skipcast.broker;

import java.util.List;

/**
 * Where a topic's subscribers should connect. Delivery is correct wherever they do.
 *
 * @param brokers the names of the brokers that should hold them
 * @param popularity the topic's share of all subscribers
 * @param threshold the popularity from which distributing is faster than aggregating, or 1 where it never is
 */
public record TopicPlacement(
        String topic,
        Mode mode,
        DecidedBy decidedBy,
        List<String> brokers,
        long subscribers,
        double popularity,
        double threshold) {
    /** How the subscribers are spread. */
    public enum Mode {
        /** On as few brokers as hold them. */
        AGGREGATED,
        /** On more brokers than they need, to share the work of delivery. */
        DISTRIBUTED
    }

    /** The rule that chose the mode. */
    public enum DecidedBy {
        THRESHOLD,
        /** The topic is over the threshold, but so small that the extra hops would cost more than they save. */
        GUARD,
        /** A policy that does not use the threshold. */
        POLICY
    }
}
