package io.skipcast.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Measures one consumer's lag, and notices when Kafka stops answering it: the consumer itself retries in silence. */
final class ProgressProbe {
    private static final Duration SILENCE = Duration.ofSeconds(10);
    private static final Duration END_OFFSETS_TIMEOUT = Duration.ofMillis(300);

    private final KafkaConsumer<?, ?> consumer;
    private final RouteMeters meters;
    private final Metric responses;
    private final Map<TopicPartition, Long> endOffsets = new HashMap<>();
    private Object responsesSeen;
    private long heardAtNanos = System.nanoTime();
    private boolean silent;

    ProgressProbe(KafkaConsumer<?, ?> consumer, RouteMeters meters) {
        this.consumer = consumer;
        this.meters = meters;
        this.responses = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().group().equals("consumer-metrics"))
                .filter(metric -> metric.metricName().name().equals("response-total"))
                .findFirst()
                .orElseThrow();
        this.responsesSeen = responses.metricValue();
    }

    Progress measure(Map<TopicPartition, PartitionWindow> windows, Set<TopicPartition> paused, boolean joined) {
        listen();
        endOffsets.keySet().retainAll(windows.keySet());
        windows.forEach((partition, window) -> {
            if (!paused.contains(partition)) {
                consumer.currentLag(partition).ifPresent(lag -> endOffsets.put(partition, window.polledOffset() + lag));
            }
        });
        if (!paused.isEmpty() && !silent) {
            askForEnds(paused);
        }
        List<Progress.Partition> partitions = new ArrayList<>();
        windows.forEach((partition, window) -> {
            long end = Math.max(endOffsets.getOrDefault(partition, 0L), window.polledOffset());
            long offset = window.settledOffset();
            partitions.add(new Progress.Partition(
                    partition, offset, end - offset, window.inFlightBytes(), paused.contains(partition)));
        });
        return new Progress(joined && !silent ? Progress.State.RUNNING : Progress.State.CONNECTING, partitions);
    }

    /** A paused partition is not fetched, so its lag would stand still just when it matters. */
    private void askForEnds(Set<TopicPartition> paused) {
        try {
            endOffsets.putAll(consumer.endOffsets(paused, END_OFFSETS_TIMEOUT));
        } catch (TimeoutException e) {
            // The last known ends serve until the next try.
        }
    }

    private void listen() {
        Object count = responses.metricValue();
        long now = System.nanoTime();
        if (!count.equals(responsesSeen)) {
            responsesSeen = count;
            heardAtNanos = now;
            silent = false;
        } else if (!silent && now - heardAtNanos > SILENCE.toNanos()) {
            silent = true;
            meters.error("consume", new TimeoutException("Kafka has not answered for " + SILENCE.toSeconds() + " s"));
        }
    }
}
