package io.skipcast.server.bench;

import java.util.List;

/** Tells the publishers how much they may send: everything in a closed loop, and what is due in an open one. */
final class Schedule {
    static final Schedule NONE = new Schedule(List.of(), 0, 0);

    private final List<LoadPublisher> publishers;
    private final double rate;
    private final long messagesEach;
    private final long startNanos = System.nanoTime();
    private long released;

    private Schedule(List<LoadPublisher> publishers, double rate, long messagesEach) {
        this.publishers = publishers;
        this.rate = rate;
        this.messagesEach = messagesEach;
    }

    static Schedule start(Workload workload, List<LoadPublisher> publishers) {
        long messagesEach = workload.messages > 0 ? workload.messages : Integer.MAX_VALUE;
        if (workload.rate > 0 && !publishers.isEmpty()) {
            return new Schedule(publishers, workload.rate, messagesEach);
        }
        publishers.forEach(publisher -> publisher.allow(messagesEach, 0));
        return NONE;
    }

    /** The time between two messages, which is no sign of a silent broker. */
    long gapNanos() {
        return rate == 0 ? 0 : (long) (1e9 / rate);
    }

    /** Releases what is due, and returns the time until more is. */
    long release(long nowNanos) {
        int count = publishers.size();
        if (released == messagesEach * count) {
            return Long.MAX_VALUE;
        }
        long due = Math.min(messagesEach * count, (long) ((nowNanos - startNanos) * rate / 1e9) + 1);
        // Each publisher need only hear of its latest message.
        for (released = Math.max(released, due - count); released < due; released++) {
            publishers.get((int) (released % count)).allow(released / count + 1, startNanos);
        }
        return startNanos + (long) (released * 1e9 / rate) - nowNanos;
    }
}
