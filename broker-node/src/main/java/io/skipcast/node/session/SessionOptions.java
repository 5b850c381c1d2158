package io.skipcast.node.session;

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
        long connackMillis) {
    public static final SessionOptions DEFAULTS =
            new SessionOptions(100_000, 256, 2_000, Long.MAX_VALUE, Long.MAX_VALUE, 10_000);
}
