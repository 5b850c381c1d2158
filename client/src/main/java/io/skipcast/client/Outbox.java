package io.skipcast.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.skipcast.client.ClientException.Reason;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The publishes that no broker has acknowledged yet, within a limit in bytes. */
final class Outbox {
    /** Roughly what the objects of a waiting publish weigh, so that empty messages fill the buffer too. */
    private static final int OVERHEAD_BYTES = 512;

    private final Connection connection;
    private final long limitBytes;
    private final Duration timeout;
    private final Set<CompletableFuture<?>> unfinished = new HashSet<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private CompletableFuture<Void> writable = CompletableFuture.completedFuture(null);
    private long usedBytes;
    private boolean closed;

    Outbox(Connection connection, long limitBytes, Duration timeout) {
        this.connection = connection;
        this.limitBytes = limitBytes;
        this.timeout = timeout;
    }

    /** Waits while the buffer is full. The result completes on a network thread. */
    CompletableFuture<?> publish(Message message) {
        long packetBytes = message.packetBytes();
        // Left to the library, such a message would be sent without its user properties.
        if (packetBytes > connection.maxPacketBytes()) {
            String problem = packetBytes + " bytes are over the broker's limit of " + connection.maxPacketBytes();
            return CompletableFuture.failedFuture(refusal(Reason.TOO_LARGE, message, problem));
        }
        long bytes = packetBytes + OVERHEAD_BYTES;
        ClientException noRoom = reserve(message, bytes);
        if (noRoom != null) {
            return CompletableFuture.failedFuture(noRoom);
        }
        CompletableFuture<?> sent = connection.mqtt().publish(message.packet());
        synchronized (this) {
            unfinished.add(sent);
        }
        if (connection.ended().isDone()) {
            sent.cancel(false);
        }
        return sent.whenComplete((result, failure) -> release(sent, bytes));
    }

    /** Complete while at most half of the buffer is used. */
    synchronized CompletableFuture<Void> writable() {
        return writable;
    }

    /** Takes no more. The result completes when all that it has is finished. */
    CompletableFuture<Void> close() {
        synchronized (this) {
            closed = true;
        }
        signal();
        return drained;
    }

    /** Fails all that is unfinished. */
    void abandon() {
        close();
        List<CompletableFuture<?>> lost;
        synchronized (this) {
            lost = List.copyOf(unfinished);
        }
        lost.forEach(publish -> publish.cancel(false));
    }

    private @Nullable ClientException reserve(Message message, long bytes) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (true) {
            CompletableFuture<Void> room;
            synchronized (this) {
                if (closed) {
                    return Failures.closed("cannot publish to " + message.topic());
                }
                // A writable buffer takes any message, or one larger than the buffer could never go.
                if (usedBytes <= limitBytes / 2 || usedBytes + bytes <= limitBytes) {
                    usedBytes += bytes;
                    if (usedBytes > limitBytes / 2 && writable.isDone()) {
                        writable = new CompletableFuture<>();
                    }
                    return null;
                }
                room = writable;
            }
            try {
                room.get(deadlineNanos - System.nanoTime(), NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return refusal(Reason.BUSY, message, "interrupted while the publish buffer was full");
            } catch (TimeoutException | ExecutionException e) {
                return refusal(
                        Reason.BUSY, message, "the publish buffer stayed full for " + timeout.toMillis() + " ms");
            }
        }
    }

    private void release(CompletableFuture<?> publish, long bytes) {
        synchronized (this) {
            unfinished.remove(publish);
            usedBytes -= bytes;
        }
        signal();
    }

    private void signal() {
        CompletableFuture<Void> room = null;
        boolean empty;
        synchronized (this) {
            if (!writable.isDone() && (closed || usedBytes <= limitBytes / 2)) {
                room = writable;
                writable = CompletableFuture.completedFuture(null);
            }
            empty = closed && usedBytes == 0;
        }
        if (room != null) {
            room.complete(null);
        }
        if (empty) {
            drained.complete(null);
        }
    }

    private static ClientException refusal(Reason reason, Message message, String problem) {
        return new ClientException(reason, "cannot publish to " + message.topic() + ": " + problem, null);
    }
}
