package io.skipcast.kafka;

import io.skipcast.broker.History;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The stretch of a partition that this broker publishes with nothing left out, which gives its records their positions. A
 * subscriber with a cursor reads whatever comes before it from Kafka, or learns there that it is gone. Confined to the route's
 * thread.
 */
final class PartitionRun {
    private final InRoute route;
    private final TopicPartition id;

    /** Records that were polled before the last jump. They may be of another topic, or at offsets that are used again. */
    private final Set<ConsumerRecord<?, ?>> beforeJump = Collections.newSetFromMap(new IdentityHashMap<>(2));

    private History.Partition partition;
    private long since;

    PartitionRun(InRoute route, TopicPartition id, Uuid topicId, long offset) {
        this.route = route;
        this.id = id;
        partition = new KafkaLog(id.topic(), topicId).partition(id.partition());
        since = offset;
    }

    /** The next poll does not go on from the last. {@code unsettled} are the records that may still be published. */
    void jump(Uuid topicId, long offset, Collection<ConsumerRecord<byte[], byte[]>> unsettled) {
        partition = new KafkaLog(id.topic(), topicId).partition(id.partition());
        since = offset;
        beforeJump.clear();
        if (route.replay() != null) {
            beforeJump.addAll(unsettled);
        }
    }

    /** Subscribers are not sent this record live, though a replay has it. */
    void leaveOut(ConsumerRecord<?, ?> record) {
        if (!beforeJump.contains(record)) {
            since = Math.max(since, record.offset() + 1);
        }
    }

    History.@Nullable Position of(ConsumerRecord<?, ?> record) {
        return route.replay() == null || (!beforeJump.isEmpty() && beforeJump.contains(record))
                ? null
                : new History.Position(route.name(), partition, Math.min(since, record.offset()), record.offset() + 1);
    }

    History.Position upTo(long settledOffset) {
        return new History.Position(route.name(), partition, Math.min(since, settledOffset), settledOffset);
    }
}
