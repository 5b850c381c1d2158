package io.skipcast.broker.internal.transport;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.Backlog;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Drop;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a slow client has no room for, in the order they came. The connection's own are in a
 * {@link Backlog} and may be dropped. A stored session's belong to the core, whose window bounds them.
 */
final class OutboundQueue {
    private final Backlog<Entry> backlog;
    private final Map<Integer, Entry> storedByPacketId = new LinkedHashMap<>();
    private long arrivals;
    private boolean someExpire;

    static final class Entry extends Backlog.Item {
        /** A stored message's packet id, negative for a duplicate. 0 for any other message. */
        final int signedPacketId;

        private final long arrival;

        private Entry(InternalMessage message, DeliveryOptions grant, int signedPacketId, long arrival) {
            super(message, grant);
            this.signedPacketId = signedPacketId;
            this.arrival = arrival;
        }
    }

    OutboundQueue(QueueBudget budget) {
        backlog = new Backlog<>(budget, dropped -> {});
    }

    /** False if the queue is full and its policy is to disconnect. */
    boolean offer(InternalMessage message, DeliveryOptions grant) {
        someExpire |= message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES;
        return backlog.offer(new Entry(message, grant, 0, arrivals++));
    }

    void addStored(InternalMessage message, DeliveryOptions grant, int signedPacketId) {
        storedByPacketId.put(Math.abs(signedPacketId), new Entry(message, grant, signedPacketId, arrivals++));
    }

    boolean holdsStored(int packetId) {
        return storedByPacketId.containsKey(packetId);
    }

    @Nullable
    Entry peek() {
        Entry own = backlog.peek(someExpire ? System.currentTimeMillis() : 0);
        if (storedByPacketId.isEmpty()) {
            return own;
        }
        Entry stored = storedByPacketId.values().iterator().next();
        return own != null && own.arrival < stored.arrival ? own : stored;
    }

    void remove(Entry message) {
        if (message.signedPacketId == 0) {
            backlog.remove(message);
        } else {
            storedByPacketId.remove(Math.abs(message.signedPacketId));
        }
    }

    void dropExpired(long nowMillis) {
        if (someExpire) {
            backlog.dropExpired(nowMillis);
        }
    }

    void dropAll(Drop reason) {
        backlog.dropAll(reason);
    }

    int size() {
        return backlog.size() + storedByPacketId.size();
    }

    long bytes() {
        return backlog.bytes()
                + storedByPacketId.values().stream()
                        .mapToLong(item -> item.message.weight())
                        .sum();
    }
}
