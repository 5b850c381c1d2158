package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.client.ConnectionQueue;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.MessageQueue;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Drop;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a slow client has no room for, in the order they came. The connection's own are in a
 * {@link MessageQueue} . A stored session's belong to the node, whose window bounds them.
 */
final class OutboundQueue {
    private final MessageQueue<Entry> backlog;
    private final Map<Integer, Entry> storedByPacketId = new LinkedHashMap<>();
    private long arrivals;
    private boolean someExpire;

    static final class Entry extends MessageQueue.Item {
        /** A stored message's packet id, negative for a duplicate. 0 for any other message. */
        final int signedPacketId;

        private final long arrival;

        private Entry(InternalMessage message, DeliveryOptions delivery, int signedPacketId, long arrival) {
            super(message, delivery);
            this.signedPacketId = signedPacketId;
            this.arrival = arrival;
        }
    }

    OutboundQueue(QueueBudget budget, boolean lossless, BiConsumer<Entry, Drop> onDrop) {
        backlog = lossless ? MessageQueue.lossless(budget, onDrop) : new MessageQueue<>(budget, false, onDrop);
    }

    /** False if there is no room for a message that may not be dropped. */
    boolean offer(InternalMessage message, DeliveryOptions delivery) {
        someExpire |= message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES;
        return backlog.offer(new Entry(message, delivery, 0, arrivals++));
    }

    void addStored(InternalMessage message, DeliveryOptions delivery, int signedPacketId) {
        storedByPacketId.put(Math.abs(signedPacketId), new Entry(message, delivery, signedPacketId, arrivals++));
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

    void withdraw(Predicate<MessageQueue.Item> test) {
        backlog.forEach(item -> {
            if (test.test(item)) {
                backlog.remove(item);
            }
        });
    }

    void dropExpired(long nowMillis) {
        if (someExpire) {
            backlog.dropExpired(nowMillis);
        }
    }

    /** Empties the queue. A message counts as dropped unless {@code rescue} takes it. */
    void dropAll(Drop reason, BiPredicate<InternalMessage, DeliveryOptions> rescue) {
        backlog.forEach(item -> {
            if (rescue.test(item.message, item.options)) {
                backlog.remove(item);
            }
        });
        backlog.dropAll(reason);
    }

    long arrivals() {
        return arrivals;
    }

    /** Whether the first {@code count} messages that came have all left. */
    boolean hasPassed(long count) {
        Entry first = peek();
        return first == null || first.arrival >= count;
    }

    /** The connection's own messages. A stored session's are counted in its backlog. */
    ConnectionQueue report(Map<String, Long> dropped) {
        return new ConnectionQueue(backlog.size(), backlog.bytes(), dropped);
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
