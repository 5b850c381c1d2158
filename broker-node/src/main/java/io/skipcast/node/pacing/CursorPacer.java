package io.skipcast.node.pacing;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Paces a subscription with a cursor. A cursor stands for everything before it, so no message may overtake one that is held.
 * All topics therefore go out together, once an interval, in the order in which their newest messages came. Whatever a
 * message's cursor passes has then been sent, or has a newer message that the cursor has not passed.
 */
public final class CursorPacer implements Pacing.Holder {
    /** A message that no history has cannot be read again, so it must not take the place of a record. */
    private record Place(String topic, boolean recorded) {
        static Place of(InternalMessage message) {
            return new Place(message.topic(), message.position() != null);
        }
    }

    private final Pacing pacing;
    private final Allowance allowance;
    private final int intervalMillis;
    private final Consumer<InternalMessage> send;
    private final Consumer<String> report;
    private final Map<Place, InternalMessage> held = new LinkedHashMap<>();
    /** A report of progress that waits behind the held messages. */
    private @Nullable String progress;

    private long dueMillis;
    private boolean sentAny;

    public CursorPacer(
            Allowance allowance, int intervalMillis, Consumer<InternalMessage> send, Consumer<String> report) {
        this.allowance = allowance;
        this.intervalMillis = intervalMillis;
        this.send = send;
        this.report = report;
        pacing = allowance.pacing;
        // A short replay then sends only the newest of each topic, and not the oldest first.
        dueMillis = pacing.clock.millis() + intervalMillis;
    }

    /** The message bears its cursor. */
    public void offer(InternalMessage message) {
        Place place = Place.of(message);
        supersede(place);
        if (place.recorded) {
            supersede(new Place(place.topic, false));
        }
        progress = progress == null ? null : message.cursor();
        while (!allowance.take(message)) {
            pacing.stats.add(Count.MESSAGES_UNPACED, 1);
            if (held.isEmpty()) {
                send.accept(message);
                return;
            }
            sendOldest();
        }
        held.put(place, message);
        pacing.busy.add(this);
        sendDue();
    }

    public void progressed(String cursor) {
        progress = held.isEmpty() ? null : cursor;
        if (progress == null) {
            report.accept(cursor);
        }
    }

    /** Call when the subscription is sent a message that was not offered here. */
    public void startInterval() {
        dueMillis = pacing.clock.millis() + intervalMillis;
        sentAny = true;
    }

    /** The history has been read, so there is no newer message to wait for. */
    public void caughtUp() {
        if (!sentAny) {
            dueMillis = pacing.clock.millis();
            sendDue();
        }
    }

    @Override
    public void sendDue() {
        if (pacing.clock.millis() < dueMillis) {
            return;
        }
        if (!held.isEmpty()) {
            startInterval();
        }
        while (!held.isEmpty()) {
            sendOldest();
        }
        pacing.busy.remove(this);
        if (progress != null) {
            progressed(progress);
        }
    }

    /** Lets go of what it holds, which no cursor that was sent has passed. */
    public void close() {
        held.values().forEach(allowance::giveBack);
        held.clear();
        pacing.busy.remove(this);
    }

    private void supersede(Place place) {
        InternalMessage older = held.remove(place);
        if (older != null) {
            allowance.giveBack(older);
            pacing.stats.add(Count.MESSAGES_CONFLATED, 1);
        }
    }

    private void sendOldest() {
        InternalMessage oldest = held.values().iterator().next();
        held.remove(Place.of(oldest));
        allowance.giveBack(oldest);
        send.accept(oldest);
    }
}
