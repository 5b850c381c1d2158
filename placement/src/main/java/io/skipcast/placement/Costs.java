package io.skipcast.placement;

/**
 * What delivery costs.
 *
 * @param hopMillis the paper's {@code t_c}: one hop between brokers
 * @param subscriberMillis the paper's {@code t_p}: serving one subscriber
 */
public record Costs(double hopMillis, double subscriberMillis) {
    /** The paper's example: 1 ms a hop, and 1 µs a subscriber. */
    public static final Costs PAPER = new Costs(1, 0.001);

    public Costs {
        Checks.that(hopMillis > 0 && Double.isFinite(hopMillis), "hop latency must be positive, not %s ms", hopMillis);
        Checks.that(
                subscriberMillis > 0 && Double.isFinite(subscriberMillis),
                "subscriber cost must be positive, not %s ms",
                subscriberMillis);
    }

    /** How long a publish takes down a binary tree of {@code brokers}, when the fullest serves {@code largestShare}. */
    public double delayMillis(double brokers, double largestShare) {
        return hopMillis * Math.log(brokers) / Math.log(2) + subscriberMillis * largestShare;
    }
}
