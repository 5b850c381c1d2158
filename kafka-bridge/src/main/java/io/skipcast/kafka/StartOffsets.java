package io.skipcast.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where newly assigned partitions begin. */
final class StartOffsets {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final @Nullable Long fromMillis;

    /**
     * Even "latest" is a time: that of the broker's start. Kafka's own would be the moment of the assignment, which
     * loses what was written during an outage, or to a topic or partition before it was noticed.
     */
    StartOffsets(@Nullable Duration lookBack) {
        fromMillis = lookBack == null ? null : Math.max(0, System.currentTimeMillis() - lookBack.toMillis());
    }

    /** The group's committed offsets, and the route's start where it has none. */
    Map<TopicPartition, Long> find(KafkaConsumer<?, ?> consumer, Set<TopicPartition> partitions) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        consumer.committed(partitions, TIMEOUT).forEach((partition, committed) -> {
            if (committed != null) {
                offsets.put(partition, committed.offset());
            }
        });
        Set<TopicPartition> fresh = new HashSet<>(partitions);
        fresh.removeAll(offsets.keySet());
        if (!fresh.isEmpty()) {
            offsets.putAll(
                    fromMillis == null
                            ? consumer.beginningOffsets(fresh, TIMEOUT)
                            : atTime(consumer, fresh, fromMillis));
        }
        return offsets;
    }

    private static Map<TopicPartition, Long> atTime(
            KafkaConsumer<?, ?> consumer, Set<TopicPartition> partitions, long millis) {
        // The ends come first, so that a record written between the two requests is not passed.
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions, TIMEOUT));
        Map<TopicPartition, Long> times = new HashMap<>();
        partitions.forEach(partition -> times.put(partition, millis));
        consumer.offsetsForTimes(times, TIMEOUT).forEach((partition, found) -> {
            if (found != null) {
                offsets.merge(partition, found.offset(), Math::min);
            }
        });
        return offsets;
    }
}
