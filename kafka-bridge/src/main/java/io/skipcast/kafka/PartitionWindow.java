package io.skipcast.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One partition's records, from the poll to their outcomes. Many are in flight at once, and they settle in order.
 *
 * <p>When one fails, the window lets the others finish and then goes back to it. Those after it are sent again even if
 * they arrived, so that the newest value of a topic is also the last. It has no thread or clock of its own.
 */
final class PartitionWindow {
    /** Takes records to their outcomes. */
    interface Publisher {
        /** The future fails only where another try may succeed. Those that were sent after it then fail too, or follow it. */
        CompletableFuture<RecordOutcome> publish(ConsumerRecord<byte[], byte[]> record);

        /** Follows each run of records. Until then they may be held back. */
        default void flush() {}

        /** Whether a record must wait for all before it, and all after it for this one. */
        default boolean goesAlone(ConsumerRecord<byte[], byte[]> record) {
            return false;
        }

        /** Comes before the records are sent again from one that failed. */
        default void startAgain() {}
    }

    private final Publisher publisher;
    private final ObjIntConsumer<RecordOutcome> onSettled;
    private final Deque<Entry> inFlight = new ArrayDeque<>();
    private final Deque<Entry> waiting = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private long inFlightBytes;
    private long polledOffset;
    private long retryAtNanos;
    private boolean failureSeen;

    private static final class Entry {
        private static final CompletableFuture<RecordOutcome> UNSENT = new CompletableFuture<>();

        final ConsumerRecord<byte[], byte[]> record;
        final long bytes;

        /** Where the partition is read again if this record never gets its outcome. */
        long resumeOffset;

        CompletableFuture<RecordOutcome> outcome = UNSENT;

        Entry(ConsumerRecord<byte[], byte[]> record) {
            this.record = record;
            resumeOffset = record.offset();
            this.bytes = Weights.of(record.key(), record.value(), record.headers());
        }

        boolean succeeded() {
            return outcome.isDone() && !outcome.isCompletedExceptionally();
        }

        boolean endedAs(RecordOutcome expected) {
            return succeeded() && outcome.join() == expected;
        }
    }

    /** {@code onSettled} hears of an outcome, and of how many records in a row had it. */
    PartitionWindow(long startOffset, Publisher publisher, ObjIntConsumer<RecordOutcome> onSettled) {
        this.polledOffset = startOffset;
        this.publisher = publisher;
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
        try {
            return sendUpTo(limit, brokerHasRoom);
        } finally {
            publisher.flush();
        }
    }

    private @Nullable CompletableFuture<?> sendUpTo(long limitBytes, BooleanSupplier brokerHasRoom) {
        CompletableFuture<?> last = null;
        while (!failureSeen && !waiting.isEmpty() && inFlightBytes < limitBytes && brokerHasRoom.getAsBoolean()) {
            Entry entry = waiting.element();
            if (!inFlight.isEmpty()
                    && (publisher.goesAlone(entry.record) || publisher.goesAlone(inFlight.getLast().record))) {
                break;
            }
            // A rejection from an earlier try stands.
            if (!entry.endedAs(RecordOutcome.DEAD_LETTERED) && !entry.endedAs(RecordOutcome.DROPPED)) {
                entry.outcome = publisher.publish(entry.record);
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
            RecordOutcome outcome = inFlight.element().outcome.join();
            int records = 0;
            for (; !inFlight.isEmpty() && inFlight.element().endedAs(outcome); records++) {
                inFlightBytes -= inFlight.remove().bytes;
            }
            backoff.reset();
            onSettled.accept(outcome, records);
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
        return oldest == null ? polledOffset : oldest.resumeOffset;
    }

    /** The next poll starts at an earlier offset. What has been polled is still sent first. */
    void goBackTo(long offset) {
        Stream.concat(inFlight.stream(), waiting.stream())
                .forEach(entry -> entry.resumeOffset = Math.min(entry.resumeOffset, offset));
        polledOffset = offset;
    }

    /** The records that have yet to settle. */
    List<ConsumerRecord<byte[], byte[]>> records() {
        return Stream.concat(inFlight.stream(), waiting.stream())
                .map(entry -> entry.record)
                .toList();
    }

    /** Whether its oldest record has failed, and has not succeeded since. */
    boolean isFailing() {
        return backoff.isFailing();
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
        publisher.startAgain();
        retryAtNanos = nowNanos + backoff.nextNanos();
    }
}
