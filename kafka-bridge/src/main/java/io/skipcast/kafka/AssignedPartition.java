package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import io.skipcast.broker.History;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A partition that this broker reads: where its consumer stands, and what to commit. It is confined to the route's thread. */
final class AssignedPartition {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /**
     * <pre>
     * SCANNING -> LOADING   the history has been read once, and each key's last record is known
     * LOADING  -> LIVE      those records are retained
     * </pre>
     */
    private enum Phase {
        SCANNING,
        LOADING,
        LIVE
    }

    final TopicPartition id;
    final PartitionWindow window;

    private final KafkaConsumer<?, ?> consumer;
    private final PartitionRun run;
    private final RouteMeters meters;
    private final int source;
    private final boolean loadsLastValues;
    private final long generation;
    private final int maxKeys;
    private Phase phase = Phase.LIVE;
    private LastValues lastValues = new LastValues(0);

    /** What comes before this offset is history. */
    private long liveFrom;

    private Uuid topicId;
    private long newestMillis;

    /** {@code generation} is that of the cluster's retained messages, and {@code maxKeys} bounds the memory of a load. */
    AssignedPartition(
            TopicPartition id,
            StartOffsets.Start start,
            KafkaConsumer<?, ?> consumer,
            RecordPublisher publisher,
            RouteMeters meters,
            long generation,
            int maxKeys) {
        this.id = id;
        this.consumer = consumer;
        this.meters = meters;
        this.generation = generation;
        this.maxKeys = maxKeys;
        source = start.note().source();
        loadsLastValues = start.loadsLastValues();
        topicId = start.note().topicId();
        newestMillis = start.note().newestMillis();
        run = publisher.runFrom(id, start);
        window = new PartitionWindow(
                start.offset(),
                publisher.forPartition(id, run, offset -> offset < liveFrom, loadsLastValues),
                meters::count);
        consumer.seek(id, start.offset());
        if (loadsLastValues && start.note().retainedGeneration() != generation) {
            load(start.offset());
        }
    }

    Uuid topicId() {
        return topicId;
    }

    boolean isLoading() {
        return phase != Phase.LIVE;
    }

    void add(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        if (phase == Phase.SCANNING) {
            records.stream().filter(record -> record.offset() < liveFrom).forEach(lastValues::note);
            if (nextOffset >= liveFrom) {
                phase = Phase.LOADING;
                moveTo(beginning());
            }
            return;
        }
        // One record from a clock that runs ahead would make all news look like history.
        long latestMillis = StartOffsets.latestCredibleMillis();
        for (int i = 0; i < records.size(); i++) {
            long millis = records.get(i).timestamp();
            newestMillis = millis > latestMillis ? newestMillis : Math.max(newestMillis, millis);
        }
        window.add(
                phase == Phase.LIVE
                        ? records
                        : records.stream()
                                .filter(record -> record.offset() >= liveFrom || lastValues.isNeeded(record))
                                .toList(),
                nextOffset);
    }

    /** A load that is cut short is begun again by the partition's next reader. */
    OffsetAndMetadata toCommit() {
        if (phase == Phase.LOADING && window.settledOffset() >= liveFrom) {
            endLoad();
        }
        return new CommitNote(source, topicId, newestMillis, isLoading() || !loadsLastValues ? 0 : generation)
                .at(settledOffset());
    }

    /** How far the cluster has acknowledged it. */
    History.Position settled() {
        return run.upTo(settledOffset());
    }

    void madeAgain(Uuid newId) {
        meters.discontinuity(Discontinuity.TOPIC_RECREATED, id, 0);
        topicId = newId;
        endLoad();
        moveTo(beginning());
    }

    /** {@code divergence} is where Kafka says that its log was cut, if it says so. */
    void outOfRange(long position, @Nullable OffsetAndMetadata divergence) {
        long beginning = beginning();
        if (position < beginning) {
            if (!isLoading()) {
                meters.discontinuity(Discontinuity.RECORDS_DELETED, id, beginning - position);
            }
            consumer.seek(id, beginning);
            run.jump(topicId, Math.max(beginning, liveFrom), window.records());
            add(List.of(), beginning);
            return;
        }
        long end = requireNonNull(consumer.endOffsets(Set.of(id), TIMEOUT).get(id));
        meters.discontinuity(Discontinuity.LOG_REWOUND, id, Math.max(0, position - end));
        endLoad();
        moveTo(
                divergence != null
                        ? divergence.offset()
                        : requireNonNull(StartOffsets.atTime(consumer, Set.of(id), newestMillis + 1, Long.MAX_VALUE)
                                .get(id)));
    }

    private void load(long upTo) {
        long beginning = beginning();
        if (upTo > requireNonNull(consumer.endOffsets(Set.of(id), TIMEOUT).get(id))) {
            outOfRange(upTo, null);
        }
        if (beginning < window.polledOffset()) {
            phase = Phase.SCANNING;
            liveFrom = window.polledOffset();
            lastValues = new LastValues(maxKeys);
            moveTo(beginning);
        }
    }

    private void endLoad() {
        phase = Phase.LIVE;
        liveFrom = 0;
        lastValues = new LastValues(0);
    }

    private void moveTo(long offset) {
        consumer.seek(id, offset);
        run.jump(topicId, Math.max(offset, liveFrom), window.records());
        window.goBackTo(offset);
    }

    private long settledOffset() {
        return isLoading() ? liveFrom : window.settledOffset();
    }

    private long beginning() {
        return requireNonNull(consumer.beginningOffsets(Set.of(id), TIMEOUT).get(id));
    }
}
