package io.skipcast.kafka;

import io.skipcast.broker.History;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A consumer outside any group, which reads one partition at a time. The ones that it read lately stay assigned and paused, so
 * what it has fetched ahead for them is not lost. One thread uses it at a time, and closes it after a failure.
 */
final class ReplayConsumer implements AutoCloseable {
    private static final int MAX_ASSIGNED = 16;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    record Polled(List<ConsumerRecord<byte[], byte[]>> records, long next) {}

    private record Place(History.Partition partition, long next) {}

    private final MetadataUpdates metadata = new MetadataUpdates();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final String route;

    /** The one that was read longest ago first. */
    private final Map<TopicPartition, Place> places = new LinkedHashMap<>();

    /** The logs that were their topics' current ones after the last update of the metadata. */
    private final Set<KafkaLog> current = new HashSet<>();

    ReplayConsumer(Map<String, Object> properties, String route) {
        consumer = new KafkaConsumer<>(properties, metadata, new ByteArrayDeserializer());
        this.route = route;
    }

    boolean knows(History.Partition partition) {
        return places.containsKey(KafkaLog.topicPartition(partition));
    }

    boolean standsAt(History.Partition partition, long offset) {
        return new Place(partition, offset).equals(places.get(KafkaLog.topicPartition(partition)));
    }

    Polled poll(History.Partition partition, long from, RouteAdmin admin) {
        TopicPartition id = KafkaLog.topicPartition(partition);
        moveTo(id, new Place(partition, from));
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(TIMEOUT);
        } catch (OffsetOutOfRangeException e) {
            throw new History.GapException("records that were not yet read have been deleted from the route " + route);
        }
        consumer.pause(List.of(id));
        requireCurrent(KafkaLog.of(partition), admin);
        OffsetAndMetadata next = records.nextOffsets().get(id);
        if (next == null) {
            throw new TimeoutException("nothing came from " + id + " at offset " + from);
        }
        places.put(id, new Place(partition, next.offset()));
        return new Polled(records.records(id), next.offset());
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void moveTo(TopicPartition id, Place wanted) {
        Place place = places.remove(id);
        if (place != null && !place.partition.equals(wanted.partition)) {
            throw new IllegalStateException("it may have fetched ahead from an earlier topic named " + id.topic());
        }
        places.put(id, wanted);
        if (places.size() > MAX_ASSIGNED) {
            places.remove(places.keySet().iterator().next());
        }
        if (place == null) {
            consumer.assign(places.keySet());
        }
        if (!wanted.equals(place)) {
            consumer.seek(id, wanted.next);
        }
        consumer.resume(List.of(id));
    }

    /** The consumer knows a topic by its name, and would read one that was made again as if nothing had happened. */
    private void requireCurrent(KafkaLog log, RouteAdmin admin) {
        if (metadata.take()) {
            current.clear();
        }
        if (current.add(log)) {
            TopicDescription topic =
                    RouteAdmin.await(admin.describe(List.of(log.topic()))).get(log.topic());
            if (topic == null || !topic.topicId().equals(log.id())) {
                throw new History.GapException("a topic of the route " + route + " was deleted or made again");
            }
        }
    }
}
