package io.skipcast.node.membership;

/**
 * How brokers form and keep a view.
 *
 * @param clustered false for a lone broker, which forms its view at once
 * @param leaseMillis how long a broker serves without hearing a majority
 * @param evictionMillis how long a silent broker stays in the view; longer than the lease
 * @param continueOnSplit whether a side without a majority serves too
 * @param bootstrapSize how many brokers it takes to found a new cluster
 * @param forceStart whether a cold start goes ahead without some of the last view's brokers
 */
public record ClusterOptions(
        boolean clustered,
        long leaseMillis,
        long evictionMillis,
        boolean continueOnSplit,
        int bootstrapSize,
        boolean forceStart) {
    public static final ClusterOptions DEFAULTS = new ClusterOptions(true, 1_500, 5_000, false, 1, false);
}
