package io.skipcast.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One partition's records, from the poll to their outcomes. Many are in flight at once, and they settle in order.
 *
 * <p>When one fails, the window lets the others finish and then goes back to it. Those after it are sent again even if
 * they arrived, so that the newest value of a topic is also the last. It has no thread or clock of its own.
 */
final class PartitionWindow {
    private final Function<ConsumerRecord<byte[], byte[]>, CompletableFuture<Outcome>> courier;
    private final Consumer<Outcome> onSettled;
    private final Deque<Entry> inFlight = new ArrayDeque<>();
    private final Deque<Entry> waiting = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private long inFlightBytes;
    private long polledOffset;
    private long retryAtNanos;
    private boolean failureSeen;

    private static final class Entry {
        private static final CompletableFuture<Outcome> UNSENT = new CompletableFuture<>();

        final ConsumerRecord<byte[], byte[]> record;
        final long bytes;
        CompletableFuture<Outcome> outcome = UNSENT;

        Entry(ConsumerRecord<byte[], byte[]> record) {
            this.record = record;
            this.bytes = Weights.of(record.key(), record.value(), record.headers());
        }

        boolean succeeded() {
            return outcome.isDone() && !outcome.isCompletedExceptionally();
        }
    }

    PartitionWindow(
            long startOffset,
            Function<ConsumerRecord<byte[], byte[]>, CompletableFuture<Outcome>> courier,
            Consumer<Outcome> onSettled) {
        this.polledOffset = startOffset;
        this.courier = courier;
        this.onSettled = onSettled;
    }

    /** Adds what a poll gave. {@code nextOffset} may lie further on, past transaction markers and aborted records. */
    void add(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            waiting.add(new Entry(record));
        }
        polledOffset = nextOffset;
    }

    /** Sends what waits, up to the limit and while the broker has room. It gives the last one sent, if any. */
    @Nullable
    CompletableFuture<?> send(long limitBytes, BooleanSupplier brokerHasRoom, long nowNanos) {
        if (backoff.isFailing() && nowNanos - retryAtNanos < 0) {
            return null;
        }
        // After a failure one record goes ahead alone, or each try would repeat a whole window.
        long limit = backoff.isFailing() ? 1 : Math.max(1, limitBytes);
        CompletableFuture<?> last = null;
        while (!failureSeen && !waiting.isEmpty() && inFlightBytes < limit && brokerHasRoom.getAsBoolean()) {
            Entry entry = waiting.element();
            // A dead letter or a skip from an earlier try stands.
            if (!entry.succeeded() || entry.outcome.join() == Outcome.DELIVERED) {
                entry.outcome = courier.apply(entry.record);
            }
            inFlight.add(waiting.remove());
            inFlightBytes += entry.bytes;
            failureSeen = entry.outcome.isCompletedExceptionally();
            last = entry.outcome;
        }
        return last;
    }

    /** Lets go of the oldest records for as long as they have their outcome. */
    void settle(long nowNanos) {
        while (!inFlight.isEmpty() && inFlight.element().succeeded()) {
            Entry entry = inFlight.remove();
            inFlightBytes -= entry.bytes;
            backoff.reset();
            onSettled.accept(entry.outcome.join());
        }
        if (!inFlight.isEmpty() && inFlight.element().outcome.isCompletedExceptionally()) {
            failureSeen = true;
            if (isQuiet()) {
                goBack(nowNanos);
            }
        }
    }

    /** The offset to commit: every record before it has its outcome. */
    long settledOffset() {
        Entry oldest = inFlight.isEmpty() ? waiting.peek() : inFlight.peek();
        return oldest == null ? polledOffset : oldest.record.offset();
    }

    long polledOffset() {
        return polledOffset;
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** True if nothing that it sent is still on its way. */
    boolean isQuiet() {
        return inFlight.stream().allMatch(entry -> entry.outcome.isDone());
    }

    long inFlightBytes() {
        return inFlightBytes;
    }

    private void goBack(long nowNanos) {
        while (!inFlight.isEmpty()) {
            waiting.addFirst(inFlight.removeLast());
        }
        inFlightBytes = 0;
        failureSeen = false;
        retryAtNanos = nowNanos + backoff.nextNanos();
    }
}
