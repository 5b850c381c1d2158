package io.skipcast.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/** Commits settled offsets for one consumer. A commit that fails costs only repeats, and the next one makes up for it. */
final class Commits {
    private static final Duration FINAL_TIMEOUT = Duration.ofSeconds(3);

    private final KafkaConsumer<?, ?> consumer;
    private final RouteMeters meters;
    private Map<TopicPartition, OffsetAndMetadata> confirmed = Map.of();
    private boolean awaitingAnswer;

    Commits(KafkaConsumer<?, ?> consumer, RouteMeters meters) {
        this.consumer = consumer;
        this.meters = meters;
    }

    /** Does not wait, and never has two commits on their way. */
    void commitSoon(Collection<AssignedPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = settled(partitions);
        if (awaitingAnswer || offsets.isEmpty() || offsets.equals(confirmed)) {
            return;
        }
        awaitingAnswer = true;
        consumer.commitAsync(offsets, (ignored, failure) -> {
            awaitingAnswer = false;
            if (failure == null) {
                confirmed = offsets;
            } else if (!(failure instanceof RebalanceInProgressException)) {
                meters.error(RouteError.COMMIT, failure);
            }
        });
    }

    /** For partitions that are about to be given up. */
    void commitNow(Collection<AssignedPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = settled(partitions);
        try {
            if (!confirmed.entrySet().containsAll(offsets.entrySet())) {
                consumer.commitSync(offsets, FINAL_TIMEOUT);
            }
        } catch (KafkaException e) {
            meters.error(RouteError.COMMIT, e);
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> settled(Collection<AssignedPartition> partitions) {
        return partitions.stream().collect(Collectors.toMap(partition -> partition.id, AssignedPartition::toCommit));
    }
}
