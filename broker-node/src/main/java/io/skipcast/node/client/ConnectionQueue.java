package io.skipcast.node.client;

import java.util.Map;

/**
 * What waits in a connection because its client is slow, apart from a stored session's backlog.
 *
 * @param dropped how many messages the connection has dropped so far, by reason
 */
public record ConnectionQueue(int messages, long bytes, Map<String, Long> dropped) {
    public static final ConnectionQueue EMPTY = new ConnectionQueue(0, 0, Map.of());

    public long droppedMessages() {
        long total = 0;
        for (long count : dropped.values()) {
            total += count;
        }
        return total;
    }
}
