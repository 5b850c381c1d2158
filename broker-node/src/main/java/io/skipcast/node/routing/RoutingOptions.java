package io.skipcast.node.routing;

/**
 * How messages are routed.
 *
 * @param treeDegree how many brokers each holder of a message passes it to
 * @param cacheBytes the limit of the route cache
 * @param windowBytes how much may wait to be acknowledged before publishers are pushed back
 * @param lingerMillis how long an unused subscriber key stays, in case it is wanted again
 */
public record RoutingOptions(int treeDegree, long cacheBytes, long windowBytes, long lingerMillis) {
    public static final RoutingOptions DEFAULTS = new RoutingOptions(2, 64L << 20, 16L << 20, 5_000);
}
