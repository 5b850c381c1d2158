package io.skipcast.broker;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Messages that a plugin publishes and can also read again, as from a Kafka topic. Subscribers may then start in the past,
 * and resume from a cursor. The broker joins what is read here to the live messages, which the plugin publishes {@linkplain
 * PublishSequence#publish(Message, Position) with their positions}.
 *
 * <p>The methods that ask the store may block, for some seconds at most, and are called from a few worker threads at once.
 * One that throws is taken to mean that the store is out of reach for now.
 */
public interface History {

    /**
     * A list of records whose offsets rise, though not always by one.
     *
     * @param log the same on every broker, and different once the log has been deleted and made again
     * @param number from 0 to 65,535
     */
    record Partition(String log, int number) {}

    /** What a partition still has: from {@code first} up to {@code end}, the offset that its next record will have. */
    record Range(long first, long end) {}

    /** A record, as the message that was or will be published for it. */
    record Entry(long offset, Message message) {}

    /** The entries, in order, of all offsets from the one that was asked for up to {@code next}. */
    record Batch(List<Entry> entries, long next) {}

    /**
     * How far a partition has been published.
     *
     * @param history the {@link #name} of the history
     * @param since the offset from which this publisher has left nothing out. Subscribers that have not come this far read
     *     the rest from the history.
     * @param next the offset after the last one that is published
     */
    record Position(String history, Partition partition, long since, long next) {
        public Position {
            if (since < 0 || since > next) {
                throw new IllegalArgumentException("since must be from 0 to " + next + ", not " + since);
            }
        }
    }

    /** Unique in a broker, and the same on all. Cursors are lost when it changes. */
    String name();

    /** How far back subscribers may start. */
    Duration reach();

    /** Whether the topic of some message might match an MQTT filter. It must not block. */
    boolean covers(String filter);

    /** The same for one partition, which need not be read if this is false. It must not block. */
    default boolean covers(String filter, Partition partition) {
        return covers(filter);
    }

    /** Every partition as it is now. No record at or after an end has been published when this is called. */
    Map<Partition, Range> ranges();

    /** The first offset that is stamped at or after a time, for each of these partitions that has one. */
    Map<Partition, Long> offsetsAt(Instant time, List<Partition> partitions);

    /**
     * Reads on from an offset before the partition's end, and gets past at least that one. About a megabyte is a good batch.
     *
     * @throws GapException if the partition no longer has that offset
     */
    Batch read(Partition partition, long from);

    /** What a subscriber needs is gone for good. It is told the message. */
    final class GapException extends BrokerException {
        private static final long serialVersionUID = 1;

        public GapException(String message) {
            super(message);
        }
    }
}
