package io.skipcast.node.pacing;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Paces each of one connection's topics by itself. A message goes out at once if its topic has been quiet for its interval.
 * Otherwise it is held until then, unless a newer one takes its place. With no memory left the rate gives way, since the
 * newest message must not.
 */
public final class TopicPacer implements Pacing.Holder {
    /** A message on its way to the client. Unless the pacer closes first, it is either sent or superseded. */
    public interface Delivery {
        InternalMessage message();

        /** The least time until the topic's next message. With 0 it is sent at once, in place of any that is held. */
        int intervalMillis();

        /** False while it would rather be held, though its time has come. */
        default boolean isReady() {
            return true;
        }

        void send();

        default void superseded() {}
    }

    /** A topic that holds a message, or that has sent one lately. */
    private static final class Slot {
        final String topic;
        final long serial;
        long dueMillis;

        @Nullable
        Delivery held;

        Slot(String topic, long serial, long dueMillis) {
            this.topic = topic;
            this.serial = serial;
            this.dueMillis = dueMillis;
        }
    }

    private static final Comparator<Slot> BY_TIME =
            Comparator.<Slot>comparingLong(slot -> slot.dueMillis).thenComparingLong(slot -> slot.serial);

    private final Pacing pacing;
    private final Allowance allowance;
    private final Map<String, Slot> byTopic = new HashMap<>();
    private final NavigableSet<Slot> byTime = new TreeSet<>(BY_TIME);
    private long slotsMade;

    public TopicPacer(Allowance allowance) {
        this.allowance = allowance;
        pacing = allowance.pacing;
    }

    public boolean holds(String topic) {
        Slot slot = byTopic.get(topic);
        return slot != null && slot.held != null;
    }

    /** The caller must be able to send it now, even if it is not {@linkplain Delivery#isReady ready}. */
    public void offer(Delivery delivery) {
        Slot slot = byTopic.get(delivery.message().topic());
        Delivery older = slot == null ? null : takeHeld(slot);
        if (older != null) {
            pacing.stats.add(Count.MESSAGES_CONFLATED, 1);
            older.superseded();
        }
        if (delivery.intervalMillis() > 0) {
            pace(slot == null ? open(delivery.message().topic()) : slot, delivery);
            return;
        }
        if (slot != null) {
            remove(slot);
        }
        delivery.send();
    }

    @Override
    public void sendDue() {
        long now = pacing.clock.millis();
        while (!byTime.isEmpty() && byTime.first().dueMillis <= now) {
            Slot slot = byTime.first();
            Delivery held = slot.held;
            if (held == null) {
                remove(slot);
            } else if (held.isReady()) {
                takeHeld(slot);
                send(slot, held, now);
            } else {
                return;
            }
        }
    }

    /** Lets go of what it holds. */
    public void close() {
        while (!byTime.isEmpty()) {
            remove(byTime.first());
        }
    }

    private void pace(@Nullable Slot slot, Delivery delivery) {
        long now = pacing.clock.millis();
        if (slot != null && slot.dueMillis <= now && delivery.isReady()) {
            send(slot, delivery, now);
        } else if (slot != null && allowance.take(delivery.message())) {
            slot.held = delivery;
        } else {
            pacing.stats.add(Count.MESSAGES_UNPACED, 1);
            delivery.send();
        }
    }

    private void send(Slot slot, Delivery delivery, long nowMillis) {
        byTime.remove(slot);
        slot.dueMillis = nowMillis + delivery.intervalMillis();
        byTime.add(slot);
        delivery.send();
    }

    private @Nullable Slot open(String topic) {
        if (!allowance.take(topic)) {
            return null;
        }
        if (byTopic.isEmpty()) {
            pacing.busy.add(this);
        }
        Slot slot = new Slot(topic, slotsMade++, pacing.clock.millis());
        byTopic.put(topic, slot);
        byTime.add(slot);
        return slot;
    }

    private void remove(Slot slot) {
        takeHeld(slot);
        byTime.remove(slot);
        byTopic.remove(slot.topic);
        allowance.giveBack(slot.topic);
        if (byTopic.isEmpty()) {
            pacing.busy.remove(this);
        }
    }

    private @Nullable Delivery takeHeld(Slot slot) {
        Delivery held = slot.held;
        if (held != null) {
            slot.held = null;
            allowance.giveBack(held.message());
        }
        return held;
    }
}
