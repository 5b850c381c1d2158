package io.skipcast.server.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Has {@link Visitor}s join at a fixed rate, and each leave a second later. */
final class Churn {
    /** Joining waits while the visitors of this many seconds have yet to get away. */
    private static final int MAX_SECONDS_BEHIND = 3;

    private final Hub hub;
    private final List<InetSocketAddress> addresses;
    private final int perSecond;
    private final Queue<Visitor> staying = new ArrayDeque<>();
    private final List<Visitor> leaving = new ArrayList<>();
    private boolean running;
    private long dueNanos;
    private int opened;

    Churn(Hub hub, List<InetSocketAddress> addresses) {
        this.hub = hub;
        this.addresses = addresses;
        perSecond = hub.workload.churn;
    }

    void start() {
        running = perSecond > 0;
        dueNanos = System.nanoTime();
    }

    /** Lets in those who are due, and returns the time until another is. */
    long release(long nowNanos) throws IOException {
        if (!running) {
            return Long.MAX_VALUE;
        }
        leaving.removeIf(Visitor::isClosed);
        for (; dueNanos - nowNanos <= 0; dueNanos += 1_000_000_000 / perSecond) {
            if (leaving.size() < MAX_SECONDS_BEHIND * perSecond) {
                staying.add(new Visitor(hub, addresses.get(opened % addresses.size()), opened++));
            }
            if (staying.size() > perSecond) {
                dismiss();
            }
        }
        return dueNanos - nowNanos;
    }

    void stop() {
        running = false;
        while (!staying.isEmpty()) {
            dismiss();
        }
    }

    boolean isOver() {
        leaving.removeIf(Visitor::isClosed);
        return leaving.isEmpty();
    }

    void close() {
        staying.forEach(Visitor::close);
        leaving.forEach(Visitor::close);
    }

    private void dismiss() {
        Visitor visitor = staying.remove();
        visitor.leave();
        leaving.add(visitor);
    }
}
