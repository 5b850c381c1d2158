package io.skipcast.node.queue;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The limits that all of a broker's subscriber queues share. Safe to use from any thread. */
public final class QueueBudget {
    /** The memory of one reference to a message. The message itself is charged once, however many queues hold it. */
    private static final int REFERENCE_BYTES = 64;

    private final long clientBytes;
    private final long brokerBytes;
    private final List<Rule> rules;
    private final Stats stats;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicInteger busyQueues = new AtomicInteger();

    /** The first rule whose filter matches a topic decides.  */
    public record Rule(String filter, Overflow overflow) {}

    public QueueBudget(long clientBytes, long brokerBytes, List<Rule> rules, Stats stats) {
        this.clientBytes = clientBytes;
        this.brokerBytes = brokerBytes;
        this.rules = List.copyOf(rules);
        this.stats = stats;
    }

    public long clientBytes() {
        return clientBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    Stats stats() {
        return stats;
    }

    /** The operator's rule for a topic, or null. */
    public @Nullable Rule rule(String topic) {
        for (int i = 0; i < rules.size(); i++) {
            if (Topics.matches(rules.get(i).filter(), topic)) {
                return rules.get(i);
            }
        }
        return null;
    }

    public long brokerBytes() {
        return brokerBytes;
    }

    /** Takes memory for a message that need not wait in it, and so gets at most half. False if it cannot. */
    public boolean borrow(InternalMessage message) {
        boolean room = usedBytes.get() < brokerBytes / 2;
        if (room) {
            charge(message, false);
        }
        return room;
    }

    public void giveBack(InternalMessage message) {
        refund(message, false);
    }

    /** As {@link #borrow(InternalMessage)}, for the rest of what has been found room for. */
    public void take(InternalMessage message) {
        charge(message, false);
    }

    /** The same for memory that is not a message's. */
    public boolean borrow(int bytes) {
        boolean room = usedBytes.get() < brokerBytes / 2;
        usedBytes.addAndGet(room ? bytes : 0);
        return room;
    }

    public void giveBack(int bytes) {
        usedBytes.addAndGet(-bytes);
    }

    /** The limit that a queue of this size breaks, or null. A full broker takes only from queues over their share. */
    @Nullable
    Drop exceededBy(long queueBytes) {
        if (queueBytes > clientBytes) {
            return Drop.CLIENT_QUEUE_FULL;
        }
        boolean overShare = usedBytes.get() > brokerBytes && queueBytes > brokerBytes / Math.max(1, busyQueues.get());
        return overShare ? Drop.BROKER_QUEUES_FULL : null;
    }

    void charge(InternalMessage message, boolean firstInQueue) {
        usedBytes.addAndGet(REFERENCE_BYTES + (message.hold() ? message.weight() : 0));
        if (firstInQueue) {
            busyQueues.incrementAndGet();
        }
    }

    void refund(InternalMessage message, boolean lastInQueue) {
        usedBytes.addAndGet(-REFERENCE_BYTES - (message.letGo() ? message.weight() : 0));
        if (lastInQueue) {
            busyQueues.decrementAndGet();
        }
    }
}
