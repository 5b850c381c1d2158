package io.skipcast.skipgraph;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Writes the values that {@link WireReader} reads. */
final class WireWriter {
    private static final int MAX_VARINT_BYTES = 10;

    private ByteBuffer buffer = ByteBuffer.allocate(128);

    /** Seven bits to a byte, lowest first. The value must not be negative. */
    WireWriter number(long value) {
        reserve(MAX_VARINT_BYTES);
        long rest = value;
        while (rest >= 0x80) {
            buffer.put((byte) (rest | 0x80));
            rest >>>= 7;
        }
        buffer.put((byte) rest);
        return this;
    }

    WireWriter brokerId(long id) {
        reserve(Long.BYTES);
        buffer.putLong(id);
        return this;
    }

    WireWriter bytes(byte[] bytes) {
        number(bytes.length);
        reserve(bytes.length);
        buffer.put(bytes);
        return this;
    }

    <T> void list(List<T> elements, Consumer<T> writeElement) {
        number(elements.size());
        elements.forEach(writeElement);
    }

    byte[] toByteArray() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private void reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(Math.max(2 * buffer.capacity(), buffer.position() + bytes))
                    .put(buffer.flip());
        }
    }
}
