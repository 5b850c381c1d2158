package io.skipcast.node.pacing;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Paces each of one connection's topics by itself. A message goes out at once if its topic has been quiet for its interval.
 * Otherwise it is held until then, unless a newer one takes its place. With no memory left the rate gives way, since the
 * newest message must not.
 */
public final class TopicPacer implements Pacing.Holder {
    /** A message on its way to the client. */
    public interface Delivery {
        InternalMessage message();

        /** The least time until the topic's next message. With 0 it is sent at once, in place of any that is held. */
        int intervalMillis();

        /** False while it would rather be held, though its time has come. */
        default boolean isReady() {
            return true;
        }

        void send();

        /**
         * What takes it out of its backlog unsent, or null if it is in none. That may outlive the delivery, so it must not
         * keep the payload in memory.
         */
        default @Nullable Runnable removal() {
            return null;
        }
    }

    /** A topic that holds a message, or that has sent one lately. */
    private static final class Slot {
        final String topic;
        final long serial;
        long sentMillis;
        long dueMillis;

        @Nullable
        Delivery held;

        /** Which of the pacer's offers {@link #held} was. */
        long offer;

        /** Removes a stored message that {@link #held} has replaced, and that must arrive if the connection ends first. */
        @Nullable
        Runnable removeReplaced;

        Slot(String topic, long serial, long nowMillis) {
            this.topic = topic;
            this.serial = serial;
            sentMillis = nowMillis;
            dueMillis = nowMillis;
        }
    }

    private static final Comparator<Slot> BY_TIME =
            Comparator.<Slot>comparingLong(slot -> slot.dueMillis).thenComparingLong(slot -> slot.serial);

    private final Pacing pacing;
    private final Allowance allowance;
    private final Map<String, Slot> byTopic = new HashMap<>();
    private final NavigableSet<Slot> byTime = new TreeSet<>(BY_TIME);
    private long offers;

    public TopicPacer(Allowance allowance) {
        this.allowance = allowance;
        pacing = allowance.pacing;
    }

    /** How many messages it has been offered. */
    public long offers() {
        return offers;
    }

    /** The message that a topic holds, unless that was among the first {@code earlierOffers}. */
    public @Nullable InternalMessage heldAfter(long earlierOffers, String topic) {
        Slot slot = byTopic.get(topic);
        return slot == null || slot.held == null || slot.offer <= earlierOffers ? null : slot.held.message();
    }

    /** The caller must be able to send it now, even if it is not {@linkplain Delivery#isReady ready}. */
    public void offer(Delivery delivery) {
        offers++;
        Slot slot = byTopic.get(delivery.message().topic());
        if (slot != null) {
            supersede(slot, delivery);
            hasten(slot, delivery.intervalMillis());
        }
        if (delivery.intervalMillis() > 0) {
            pace(slot == null ? open(delivery.message().topic()) : slot, delivery);
            return;
        }
        if (slot != null) {
            removeReplaced(slot);
            remove(slot);
        }
        delivery.send();
    }

    /** Call when the subscriptions have changed. A held message for which they give no interval is no longer wanted. */
    public void reconsider(Function<InternalMessage, OptionalInt> intervalMillis) {
        for (Slot slot : byTime.stream().filter(each -> each.held != null).toList()) {
            Delivery held = Objects.requireNonNull(slot.held);
            OptionalInt interval = intervalMillis.apply(held.message());
            if (interval.isPresent()) {
                hasten(slot, interval.getAsInt());
            } else {
                takeHeld(slot);
                removeReplaced(slot);
                Optional.ofNullable(held.removal()).ifPresent(Runnable::run);
            }
        }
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

    /** Lets go of what it holds. What is stored stays in its backlog. */
    public void close() {
        while (!byTime.isEmpty()) {
            remove(byTime.first());
        }
    }

    private void supersede(Slot slot, Delivery newer) {
        Delivery older = takeHeld(slot);
        if (older == null) {
            return;
        }
        pacing.stats.add(Count.MESSAGES_CONFLATED, 1);
        if (slot.removeReplaced == null) {
            slot.removeReplaced = older.removal();
        }
        if (newer.removal() != null) {
            removeReplaced(slot);
        }
    }

    /** The interval of the topic's last message may have been a longer one. */
    private void hasten(Slot slot, int intervalMillis) {
        if (slot.sentMillis + intervalMillis < slot.dueMillis) {
            setDue(slot, slot.sentMillis + intervalMillis);
        }
    }

    private void pace(@Nullable Slot slot, Delivery delivery) {
        long now = pacing.clock.millis();
        if (slot != null && slot.dueMillis <= now && delivery.isReady()) {
            send(slot, delivery, now);
        } else if (slot != null && allowance.take(delivery.message())) {
            slot.held = delivery;
            slot.offer = offers;
        } else {
            if (slot != null) {
                removeReplaced(slot);
            }
            pacing.stats.add(Count.MESSAGES_UNPACED, 1);
            delivery.send();
        }
    }

    private void send(Slot slot, Delivery delivery, long nowMillis) {
        slot.sentMillis = nowMillis;
        setDue(slot, nowMillis + delivery.intervalMillis());
        removeReplaced(slot);
        delivery.send();
    }

    private void setDue(Slot slot, long dueMillis) {
        byTime.remove(slot);
        slot.dueMillis = dueMillis;
        byTime.add(slot);
    }

    private static void removeReplaced(Slot slot) {
        if (slot.removeReplaced != null) {
            slot.removeReplaced.run();
            slot.removeReplaced = null;
        }
    }

    private @Nullable Slot open(String topic) {
        if (!allowance.take(topic)) {
            return null;
        }
        if (byTopic.isEmpty()) {
            pacing.busy.add(this);
        }
        Slot slot = new Slot(topic, offers, pacing.clock.millis());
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
