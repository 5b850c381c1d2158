package io.skipcast.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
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
    void commitSoon(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = settled(windows);
        if (awaitingAnswer || offsets.isEmpty() || offsets.equals(confirmed)) {
            return;
        }
        awaitingAnswer = true;
        consumer.commitAsync(offsets, (ignored, failure) -> {
            awaitingAnswer = false;
            if (failure == null) {
                confirmed = offsets;
            } else if (!(failure instanceof RebalanceInProgressException)) {
                meters.error("commit", failure);
            }
        });
    }

    /** For partitions that are about to be given up. */
    void commitNow(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = settled(windows);
        try {
            if (!confirmed.entrySet().containsAll(offsets.entrySet())) {
                consumer.commitSync(offsets, FINAL_TIMEOUT);
            }
        } catch (KafkaException e) {
            meters.error("commit", e);
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> settled(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        windows.forEach((partition, window) -> offsets.put(partition, new OffsetAndMetadata(window.settledOffset())));
        return offsets;
    }
}
