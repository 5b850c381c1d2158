package io.skipcast.benchmarks.kafka;

import io.skipcast.localkafka.LocalKafka;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes a topic, and writes to the keys 0, 1 and so on in turn. A value starts with its number within its key, and when it was due. */
final class KeyedFeed implements AutoCloseable {
    static final int VALUE_BYTES = 100;

    private final KafkaProducer<String, byte[]> producer;
    private final String topic;
    private final int keys;
    private volatile long written;

    KeyedFeed(LocalKafka kafka, String topic, int partitions, int keys) {
        kafka.createTopic(topic, partitions);
        this.topic = topic;
        this.keys = keys;
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false", "linger.ms", "5"),
                new StringSerializer(),
                new ByteArraySerializer());
    }

    static int number(ByteBuffer value) {
        return value.getInt(value.position());
    }

    static long dueNanos(ByteBuffer value) {
        return value.getLong(value.position() + Integer.BYTES);
    }

    long written() {
        return written;
    }

    void write(int count) {
        for (int i = 0; i < count; i++) {
            send(System.nanoTime());
        }
        producer.flush();
    }

    /** Ends only once every key has had as many records as the others. */
    void writeUntil(BooleanSupplier done, int perSecond) {
        long start = System.nanoTime();
        for (long i = 0; written % keys != 0 || !done.getAsBoolean(); i++) {
            long due = start + i * 1_000_000_000L / perSecond;
            while (System.nanoTime() - due < 0) {
                LockSupport.parkNanos(1_000_000);
            }
            send(due);
        }
        producer.flush();
    }

    @Override
    public void close() {
        producer.close();
    }

    private void send(long dueNanos) {
        long index = written;
        byte[] value = ByteBuffer.allocate(VALUE_BYTES)
                .putInt((int) (index / keys))
                .putLong(dueNanos)
                .array();
        producer.send(new ProducerRecord<>(topic, Long.toString(index % keys), value));
        written = index + 1;
    }
}
