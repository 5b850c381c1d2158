package io.skipcast.benchmarks.kafka;

import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A {@code KafkaConsumer} in a group of its own, which polls as the bridge does and only looks at each value. */
final class PlainReader implements Reader {
    private final KafkaConsumer<byte[], byte[]> consumer;

    PlainReader(LocalKafka kafka, String topic) {
        Map<String, Object> properties = Map.of(
                "bootstrap.servers", kafka.bootstrapServers(),
                "group.id", UUID.randomUUID().toString(),
                "auto.offset.reset", "earliest",
                "enable.metrics.push", "false",
                "isolation.level", "read_committed",
                "fetch.max.wait.ms", "100",
                "max.poll.records", "2000");
        consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(topic));
    }

    @Override
    public void read(ReaderTally tally) throws IOException {
        while (!tally.isComplete()) {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(PATIENCE);
            if (records.isEmpty()) {
                throw new IOException("the plain consumer got nothing for " + PATIENCE.toSeconds() + " s");
            }
            for (ConsumerRecord<byte[], byte[]> record : records) {
                tally.add(ByteBuffer.wrap(record.value()), 0);
            }
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
