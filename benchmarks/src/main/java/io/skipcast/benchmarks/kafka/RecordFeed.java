package io.skipcast.benchmarks.kafka;

import io.skipcast.localkafka.LocalKafka;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes a topic and writes to it. Each value starts with its partition, its offset and the time of its sending. */
final class RecordFeed implements AutoCloseable {
    static final int PARTITIONS = 6;
    static final int STAMP_BYTES = 16;
    private static final int KEYS = 120;

    private final KafkaProducer<String, byte[]> producer;
    private final String topic;
    private final int bytes;
    private int written;

    RecordFeed(LocalKafka kafka, String topic, int bytes) {
        kafka.createTopic(topic, PARTITIONS);
        this.topic = topic;
        this.bytes = bytes;
        this.producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.bootstrapServers(),
                        "enable.metrics.push",
                        "false",
                        "linger.ms",
                        "0",
                        "batch.size",
                        "65536"),
                new StringSerializer(),
                new ByteArraySerializer());
    }

    /** Writes at a rate, or at full speed if that is 0. A paced record is stamped with when it was due. */
    void write(int count, int perSecond) {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++, written++) {
            long due = perSecond == 0 ? start : start + i * 1_000_000_000L / perSecond;
            while (perSecond > 0 && System.nanoTime() - due < 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            int partition = written % PARTITIONS;
            ByteBuffer value = ByteBuffer.allocate(bytes)
                    .putInt(partition)
                    .putInt(written / PARTITIONS)
                    .putLong(due);
            producer.send(new ProducerRecord<>(topic, partition, "match-" + written % KEYS, value.array()));
        }
        producer.flush();
    }

    @Override
    public void close() {
        producer.close();
    }
}
