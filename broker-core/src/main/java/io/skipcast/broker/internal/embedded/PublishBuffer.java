package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.PublishException;
import io.skipcast.broker.PublishException.Reason;
import io.skipcast.broker.internal.concurrent.Deadline;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The publishes that wait for the node's thread, and the bytes of all that are unanswered. Safe from any thread. */
final class PublishBuffer {
    private final PublishLimits limits;
    private final Queue<Publication> waiting = new ArrayDeque<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile long usedBytes;
    private boolean closed;

    PublishBuffer(PublishLimits limits) {
        this.limits = limits;
    }

    long usedBytes() {
        return usedBytes;
    }

    /** Adds publishes once there is room for all. An empty buffer takes them at any size. */
    synchronized void add(List<Publication> batch, BooleanSupplier mayWait) {
        long bytes = Publication.weightOf(batch);
        if (lacksRoomFor(bytes) && mayWait.getAsBoolean()) {
            awaitRoomFor(bytes);
        }
        if (closed) {
            throw new PublishException(Reason.UNAVAILABLE, "the broker is closed");
        }
        if (lacksRoomFor(bytes)) {
            throw new PublishException(Reason.BUSY, "embedding.publish-buffer is full");
        }
        long now = System.nanoTime();
        for (Publication publication : batch) {
            publication.queuedAtNanos = now;
            waiting.add(publication);
        }
        usedBytes += bytes;
    }

    /** Takes the oldest publishes for as long as the test passes them. */
    synchronized List<Publication> takeWhile(Predicate<Publication> test) {
        List<Publication> taken = new ArrayList<>();
        while (!waiting.isEmpty() && test.test(waiting.element())) {
            taken.add(waiting.remove());
        }
        return taken;
    }

    synchronized boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    synchronized void release(long bytes) {
        usedBytes -= bytes;
        notifyAll();
        if (closed && usedBytes == 0) {
            drained.complete(null);
        }
    }

    /** Refuses new publishes. The stage completes once the earlier ones have all been released. */
    synchronized CompletionStage<Void> close() {
        closed = true;
        release(0);
        return drained;
    }

    private boolean lacksRoomFor(long bytes) {
        return usedBytes > 0 && usedBytes + bytes > limits.bufferBytes();
    }

    private void awaitRoomFor(long bytes) {
        Deadline deadline = Deadline.after(limits.patience());
        try {
            while (!closed && lacksRoomFor(bytes) && !deadline.passed()) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
