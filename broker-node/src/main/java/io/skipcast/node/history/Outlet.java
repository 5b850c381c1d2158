package io.skipcast.node.history;

import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.pacing.Allowance;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** One connection's subscriptions with cursors, and how much of what they were given may still wait for its socket. */
public final class Outlet {
    final ConnectedClient client;
    final ConnectRequest request;
    final Supplier<Allowance> allowance;
    final Set<Replay> replays = new LinkedHashSet<>(2);

    /** How many of them are catching up. */
    int catchingUp;

    private final Consumer<Runnable> whenDrained;
    private final IntConsumer onResize;
    private List<Replay> waiting = new ArrayList<>(0);
    private int size;
    private long unsentBytes;

    /** The part of that about which the connection has not been asked yet. */
    private long unprobedBytes;

    /** {@code whenDrained} calls back once all that was delivered so far has gone to the socket. {@code onResize} hears by how much its size changes. */
    public Outlet(
            ConnectedClient client,
            ConnectRequest request,
            Supplier<Allowance> allowance,
            Consumer<Runnable> whenDrained,
            IntConsumer onResize) {
        this.allowance = allowance;
        this.onResize = onResize;
        this.client = client;
        this.request = request;
        this.whenDrained = whenDrained;
    }

    /** How many subscriptions it counts as, which is one for each filter. */
    public int size() {
        return size;
    }

    public void close() {
        List.copyOf(replays).forEach(Replay::close);
    }

    void add(Replay replay) {
        replays.add(replay);
        resize(replay.group.filters.size());
    }

    void remove(Replay replay) {
        if (replays.remove(replay)) {
            resize(-replay.group.filters.size());
        }
    }

    private void resize(int change) {
        size += change;
        onResize.accept(change);
    }

    long unsentBytes() {
        return unsentBytes;
    }

    /** Counts what has just been delivered, until a probe shows that it is sent. */
    void charge(long bytes) {
        unsentBytes += bytes;
        unprobedBytes += bytes;
    }

    /** Asks the connection to say when it has sent what is charged, if that has grown by this much since it was last asked. */
    void probeAfter(long minBytes) {
        long bytes = unprobedBytes;
        if (bytes < Math.max(1, minBytes)) {
            return;
        }
        unprobedBytes = 0;
        whenDrained.accept(() -> {
            unsentBytes -= bytes;
            if (!waiting.isEmpty()) {
                List<Replay> woken = waiting;
                waiting = new ArrayList<>(0);
                woken.forEach(Replay::resume);
            }
        });
    }

    /** Resumes the replay when some of what is charged has been sent. */
    void await(Replay replay) {
        waiting.add(replay);
        probeAfter(0);
    }
}
