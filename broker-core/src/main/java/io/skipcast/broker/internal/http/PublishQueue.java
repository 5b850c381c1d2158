package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.ConnectionLoop;
import io.skipcast.broker.internal.mqtt.transport.TransportOptions;
import io.skipcast.node.stats.Count;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Pushes back on one loop's {@code POST /publish}. Requests wait while MQTT's publishers do, and while half of
 * {@code routing.window} is theirs, so that those which wait for a frozen broker cannot pause every other publisher. The
 * bodies that wait count in {@code limits.partial-packets}.
 */
final class PublishQueue {
    private static final int RETRY_MILLIS = 10;

    private record Waiting(long bytes, long deadlineMillis, Runnable go, Runnable timedOut) {}

    private final ConnectionLoop loop;
    private final long limitBytes;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private long openBytes;
    private boolean retrying;

    PublishQueue(ConnectionLoop loop) {
        TransportOptions options = loop.services().options();
        this.loop = loop;
        this.limitBytes = options.windowBytes() / 2 / options.eventLoops();
    }

    /** Runs one of the two. {@link #leave} must follow {@code go}. */
    void enter(long bytes, Runnable go, Runnable timedOut) {
        long patienceMillis = loop.services().options().connectTimeout().toMillis();
        waiting.add(new Waiting(bytes, ConnectionLoop.uptimeMillis() + patienceMillis, go, timedOut));
        advance();
        if (!waiting.isEmpty()) {
            loop.services().stats().add(Count.READS_PAUSED, 1);
        }
    }

    void leave(long bytes) {
        openBytes -= bytes;
        advance();
    }

    private void advance() {
        while (!waiting.isEmpty() && openBytes < limitBytes && !loop.throttling()) {
            Waiting next = waiting.remove();
            openBytes += next.bytes;
            next.go.run();
        }
        while (!waiting.isEmpty() && waiting.element().deadlineMillis <= ConnectionLoop.uptimeMillis()) {
            waiting.remove().timedOut.run();
        }
        if (!waiting.isEmpty() && !retrying) {
            retrying = true;
            loop.loop().context().owner().setTimer(RETRY_MILLIS, id -> {
                retrying = false;
                advance();
            });
        }
    }
}
