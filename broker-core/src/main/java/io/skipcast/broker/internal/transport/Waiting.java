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
final class Waiting {
    private final Backlog<Message> backlog;
    private final Map<Integer, Message> storedByPacketId = new LinkedHashMap<>();
    private long arrivals;
    private boolean someExpire;

    static final class Message extends Backlog.Item {
        /** A stored message's packet id, negative for a duplicate. 0 for any other message. */
        final int signedPacketId;

        private final long arrival;

        private Message(InternalMessage message, DeliveryOptions grant, int signedPacketId, long arrival) {
            super(message, grant);
            this.signedPacketId = signedPacketId;
            this.arrival = arrival;
        }
    }

    Waiting(QueueBudget budget) {
        backlog = new Backlog<>(budget, dropped -> {});
    }

    /** False if the queue is full and its policy is to disconnect. */
    boolean offer(InternalMessage message, DeliveryOptions grant) {
        someExpire |= message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES;
        return backlog.offer(new Message(message, grant, 0, arrivals++));
    }

    void addStored(InternalMessage message, DeliveryOptions grant, int signedPacketId) {
        storedByPacketId.put(Math.abs(signedPacketId), new Message(message, grant, signedPacketId, arrivals++));
    }

    boolean holdsStored(int packetId) {
        return storedByPacketId.containsKey(packetId);
    }

    @Nullable
    Message peek() {
        Message own = backlog.peek(someExpire ? System.currentTimeMillis() : 0);
        if (storedByPacketId.isEmpty()) {
            return own;
        }
        Message stored = storedByPacketId.values().iterator().next();
        return own != null && own.arrival < stored.arrival ? own : stored;
    }

    void remove(Message message) {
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
