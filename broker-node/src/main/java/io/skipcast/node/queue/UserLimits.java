package io.skipcast.node.queue;

/**
 * What one signed-in user may hold on one broker.
 *
 * @param sessionBytes the estimated memory of its subscriptions and stored sessions
 * @param storedBytes its retained messages and wills together
 */
public record UserLimits(
        long subscriptions,
        long sessionBytes,
        long storedBytes,
        long retainedBytes,
        long retainedIndexBytes,
        long willBytes) {
    public static final UserLimits NONE = new UserLimits(
            Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);
}
