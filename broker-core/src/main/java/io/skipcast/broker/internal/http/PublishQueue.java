package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.ConnectionLoop;
import io.skipcast.broker.internal.mqtt.transport.TransportOptions;
import io.skipcast.node.stats.Count;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Pushes back on one loop's {@code POST /publish}. Requests wait while MQTT's publishers do, and while half of
 * {@code routing.window} is theirs, so that those which wait for a frozen broker cannot pause every other publisher. For the
 * same reason an owner that has its share of that half is passed over. The bodies that wait count in
 * {@code limits.partial-packets}.
 */
final class PublishQueue {
    private static final int RETRY_MILLIS = 10;
    private static final int SHARES = 4;

    private record Waiting(Lane lane, long bytes, long deadlineMillis, Runnable go, Runnable timedOut) {}

    /** One owner's requests. */
    private static final class Lane {
        final Object owner;
        final Deque<Waiting> waiting = new ArrayDeque<>(1);
        long openBytes;

        Lane(Object owner) {
            this.owner = owner;
        }
    }

    private final ConnectionLoop loop;
    private final long limitBytes;
    private final Map<Object, Lane> lanes = new HashMap<>();
    /** The lanes that have a request waiting and are within their shares, in the order of their turns. */
    private final Set<Lane> ready = new LinkedHashSet<>();

    private final Set<Waiting> oldestFirst = new LinkedHashSet<>();
    private long openBytes;
    private boolean retrying;

    PublishQueue(ConnectionLoop loop) {
        TransportOptions options = loop.services().options();
        this.loop = loop;
        this.limitBytes = options.windowBytes() / 2 / options.eventLoops();
    }

    /** Runs one of the two. {@link #leave} must follow {@code go}. The owner is a user, or a connection that has none. */
    void enter(Object owner, long bytes, Runnable go, Runnable timedOut) {
        long patienceMillis = loop.services().options().connectTimeout().toMillis();
        Lane lane = lanes.computeIfAbsent(owner, Lane::new);
        Waiting request = new Waiting(lane, bytes, ConnectionLoop.uptimeMillis() + patienceMillis, go, timedOut);
        lane.waiting.add(request);
        oldestFirst.add(request);
        review(lane);
        advance();
        if (oldestFirst.contains(request)) {
            loop.services().stats().add(Count.READS_PAUSED, 1);
        }
    }

    void leave(Object owner, long bytes) {
        // An empty batch weighs nothing, and so does not keep its lane.
        charge(lanes.computeIfAbsent(owner, Lane::new), -bytes);
        advance();
    }

    private void advance() {
        while (!ready.isEmpty() && openBytes < limitBytes && !loop.throttling()) {
            Waiting next = takeFirst(ready.iterator().next());
            ready.remove(next.lane);
            charge(next.lane, next.bytes);
            next.go.run();
        }
        while (!oldestFirst.isEmpty() && oldest().deadlineMillis <= ConnectionLoop.uptimeMillis()) {
            Waiting late = takeFirst(oldest().lane);
            review(late.lane);
            late.timedOut.run();
        }
        if (!oldestFirst.isEmpty() && !retrying) {
            retrying = true;
            loop.loop().context().owner().setTimer(RETRY_MILLIS, id -> {
                retrying = false;
                advance();
            });
        }
    }

    private Waiting oldest() {
        return oldestFirst.iterator().next();
    }

    private Waiting takeFirst(Lane lane) {
        Waiting first = lane.waiting.remove();
        oldestFirst.remove(first);
        return first;
    }

    private void charge(Lane lane, long bytes) {
        openBytes += bytes;
        lane.openBytes += bytes;
        review(lane);
    }

    private void review(Lane lane) {
        if (!lane.waiting.isEmpty() && lane.openBytes <= limitBytes / SHARES) {
            ready.add(lane);
        } else {
            ready.remove(lane);
        }
        if (lane.waiting.isEmpty() && lane.openBytes == 0) {
            lanes.remove(lane.owner);
        }
    }
}
