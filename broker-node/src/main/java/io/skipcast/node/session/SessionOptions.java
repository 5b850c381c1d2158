package io.skipcast.node.session;

import io.skipcast.node.history.ReplayOptions;

/**
 * The limits of sessions.
 *
 * @param maxInFlight how many of a stored session's messages may wait for acknowledgement at once
 * @param drainPerSecond how many clients a draining broker dismisses each second
 * @param memoryBytes the estimated memory of subscriptions and stored sessions, from which on new ones are refused
 * @param willBytes the weight of all wills, beyond which a CONNECT with a will is refused
 * @param connackMillis how long a CONNECT may wait for its session
 */
public record SessionOptions(
        int maxSubscriptions,
        int maxInFlight,
        int drainPerSecond,
        long memoryBytes,
        long willBytes,
        long connackMillis,
        Spreading spreading,
        ReplayOptions replays) {
    /**
     * When a broker that has just started takes over offline sessions.
     *
     * @param afterMillis how long the cluster must have been settled, and a session offline
     * @param minSessions the fewest that are worth moving
     */
    public record Spreading(long afterMillis, int minSessions) {
        public static final Spreading DEFAULTS = new Spreading(10_000, 16);
    }

    public static final SessionOptions DEFAULTS = new SessionOptions(
            100_000, 256, 2_000, Long.MAX_VALUE, Long.MAX_VALUE, 10_000, Spreading.DEFAULTS, ReplayOptions.DEFAULTS);

    public SessionOptions withSpreading(Spreading next) {
        return new SessionOptions(
                maxSubscriptions, maxInFlight, drainPerSecond, memoryBytes, willBytes, connackMillis, next, replays);
    }
}
