package io.skipcast.skipgraph;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads values from untrusted bytes. Every length is checked against the bytes that are really there. */
final class WireReader {
    private final ByteBuffer buffer;

    WireReader(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes);
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            require(buffer.hasRemaining(), "it ends inside a number");
            byte next = buffer.get();
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                require(next != 0 || shift == 0, "a number is padded");
                return value;
            }
        }
        throw malformed("a number is too long");
    }

    int numberUpTo(int max, String name) {
        long value = number();
        if (value > max) {
            throw malformed(name + " is " + value + ", above " + max);
        }
        return (int) value;
    }

    long brokerId() {
        require(buffer.remaining() >= Long.BYTES, "it ends inside a broker id");
        return buffer.getLong();
    }

    byte[] bytes() {
        byte[] bytes = new byte[length()];
        buffer.get(bytes);
        return bytes;
    }

    <T> List<T> list(Supplier<T> readElement) {
        List<T> elements = new ArrayList<>();
        for (int left = length(); left > 0; left--) {
            elements.add(readElement.get());
        }
        return elements;
    }

    void requireEnd() {
        require(!buffer.hasRemaining(), "bytes follow its end");
    }

    void require(boolean condition, String fault) {
        if (!condition) {
            throw malformed(fault);
        }
    }

    IllegalArgumentException malformed(String fault) {
        return new IllegalArgumentException("Malformed Skip Graph message at byte " + buffer.position() + ": " + fault);
    }

    private int length() {
        long length = number();
        require(length <= buffer.remaining(), "a length runs past its end");
        return (int) length;
    }
}
