package io.skipcast.node.history;

import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.options.Narrowing;
import io.skipcast.node.pacing.CursorPacer;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import org.jspecify.annotations.Nullable;

/** The way from one subscription with a cursor to its client, through its {@code where} and its {@code max-rate}. */
final class ReplayOutput {
    private final Replays replays;
    private final Outlet outlet;
    private final DeliveryOptions delivery;
    private final ReplayListener listener;
    final Narrowing narrowing;
    private final @Nullable CursorPacer pacer;

    ReplayOutput(Replays replays, Outlet outlet, ReplayRequest request, ReplayListener listener) {
        this.replays = replays;
        this.outlet = outlet;
        this.listener = listener;
        delivery = request.delivery();
        narrowing = replays.narrowings.acquire(outlet.request.user(), request.query());
        pacer = narrowing.intervalMillis() == 0
                ? null
                : new CursorPacer(
                        outlet.allowance.get(),
                        narrowing.intervalMillis(),
                        message -> outlet.client.deliver(message, request.delivery()),
                        listener::progressed);
    }

    boolean isPaced() {
        return pacer != null;
    }

    Audience.Seat join(Audience audience) {
        return audience.join(outlet.client, delivery);
    }

    /** The message bears its cursor. */
    void deliver(InternalMessage message) {
        if (!narrowing.matches(message)) {
            replays.stats.add(Count.MESSAGES_FILTERED, 1);
        } else if (pacer == null) {
            outlet.client.deliver(message, delivery);
        } else if (mayReceive(message)) {
            pacer.offer(message);
        }
    }

    /** Nothing else has been delivered yet, so it goes out at once. */
    void deliverRetained(InternalMessage message) {
        if (!narrowing.matches(message)) {
            replays.stats.add(Count.MESSAGES_FILTERED, 1);
        } else if (mayReceive(message)) {
            outlet.client.deliver(message, delivery.keepingRetain());
            if (pacer != null) {
                pacer.startInterval();
            }
        }
    }

    void progressed(String cursor) {
        if (pacer == null) {
            listener.progressed(cursor);
        } else {
            pacer.progressed(cursor);
        }
    }

    void caughtUp() {
        if (pacer != null) {
            pacer.caughtUp();
        }
    }

    void close() {
        replays.narrowings.release(outlet.request.user(), narrowing);
        if (pacer != null) {
            pacer.close();
        }
    }

    /** The connection would drop it too, but by then the pacer's timing would have told the client that it matched. */
    private boolean mayReceive(InternalMessage message) {
        boolean readable = outlet.client.mayReceive(message.topic());
        if (!readable) {
            replays.stats.add(Drop.NOT_AUTHORIZED, 1);
        }
        return readable;
    }
}
