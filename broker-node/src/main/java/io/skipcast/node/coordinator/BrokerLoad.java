package io.skipcast.node.coordinator;

/**
 * What one broker carries.
 *
 * @param subscribers connected clients that subscribe, or have opted in to placement
 * @param pinned how many of them cannot be moved
 * @param topics how many different topics they are placed by
 * @param clientsMoved how many connected clients it has sent elsewhere since it started
 */
public record BrokerLoad(
        String name,
        boolean draining,
        int sessions,
        int subscribers,
        int pinned,
        int topics,
        long clientsMoved,
        Traffic.Rates perSecond,
        Latency latency) {}
