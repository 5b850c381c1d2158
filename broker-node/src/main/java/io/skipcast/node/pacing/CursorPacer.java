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
    private final Pacing pacing;
    private final Allowance allowance;
    private final int intervalMillis;
    private final Consumer<InternalMessage> send;
    private final Consumer<String> report;
    private final Map<String, InternalMessage> held = new LinkedHashMap<>();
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
        InternalMessage older = held.remove(message.topic());
        if (older != null) {
            allowance.giveBack(older);
            pacing.stats.add(Count.MESSAGES_CONFLATED, 1);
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
        held.put(message.topic(), message);
        pacing.busy.add(this);
        sendDue();
    }

    public void progressed(String cursor) {
        progress = held.isEmpty() ? null : cursor;
        if (progress == null) {
            report.accept(cursor);
        }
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
        long now = pacing.clock.millis();
        if (now < dueMillis) {
            return;
        }
        if (!held.isEmpty()) {
            dueMillis = now + intervalMillis;
            sentAny = true;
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

    private void sendOldest() {
        InternalMessage oldest = held.values().iterator().next();
        held.remove(oldest.topic());
        allowance.giveBack(oldest);
        send.accept(oldest);
    }
}
