package io.skipcast.kafka;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Finds the last record of each key in a partition's history, in a first pass, so that a second retains only those. A
 * subscriber that comes in the middle must not be given a value that has been replaced.
 */
final class LastValues {
    private final int maxKeys;
    private final Map<ByteBuffer, Long> lastOffsets = new HashMap<>();

    /** Of any keys beyond {@code maxKeys}, every record is retained in turn, which ends at the same value. */
    LastValues(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    void note(ConsumerRecord<byte[], byte[]> record) {
        if (record.key() != null
                && (lastOffsets.size() < maxKeys || lastOffsets.containsKey(ByteBuffer.wrap(record.key())))) {
            lastOffsets.put(ByteBuffer.wrap(record.key()), record.offset());
        }
    }

    /** A key that ends in a tombstone has nothing to load. */
    boolean isNeeded(ConsumerRecord<byte[], byte[]> record) {
        Long last = record.key() == null ? null : lastOffsets.get(ByteBuffer.wrap(record.key()));
        return last == null || (last == record.offset() && record.value() != null);
    }
}
