package io.skipcast.node.coordinator;

import java.util.Map;

/**
 * What one broker carries.
 *
 * @param subscribers connected clients that subscribe, or have opted in to placement
 * @param pinned how many of them cannot be moved
 * @param topics how many different topics they are placed by
 * @param clientsMoved how many connected clients it has sent elsewhere since it started
 * @param dropped the messages that its subscribers did not get since it started, by reason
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
        Latency latency,
        Map<String, Long> dropped) {}
