package io.skipcast.node.storage;

import io.skipcast.node.rpc.Clock;
import java.util.ArrayDeque;
import java.util.Deque;

/** Reads that failed, each waiting for its next try. */
final class Retries {
    private static final long PAUSE_MILLIS = 1_000;

    private record Retry(long dueMillis, Runnable read) {}

    private final Clock clock;
    private final Deque<Retry> waiting = new ArrayDeque<>();

    Retries(Clock clock) {
        this.clock = clock;
    }

    void afterPause(Runnable read) {
        waiting.add(new Retry(clock.millis() + PAUSE_MILLIS, read));
    }

    void tick() {
        while (!waiting.isEmpty() && waiting.getFirst().dueMillis <= clock.millis()) {
            waiting.removeFirst().read.run();
        }
    }
}
