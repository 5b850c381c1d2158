package io.skipcast.node.codec;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Supplier;

/** Reads what {@link WireWriter} wrote. Every length is checked before anything is allocated for it. */
public final class WireReader {
    private final byte[] bytes;
    private int position;
    private int end;

    public WireReader(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public WireReader(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        position = from;
        end = to;
    }

    public int remaining() {
        return end - position;
    }

    public int readByte() {
        if (position == end) {
            throw new MalformedException("the data ends early");
        }
        return bytes[position++] & 0xFF;
    }

    public long readVarLong() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new MalformedException("a number runs past 64 bits");
    }

    /** Reads a number from 0 up to, but not including, {@code bound}. */
    public int readBelow(int bound) {
        long value = readVarLong();
        if (value < 0 || value >= bound) {
            throw new MalformedException(value + " is not below " + bound);
        }
        return (int) value;
    }

    /** Reads the count of what follows, each item of which takes at least a byte. */
    public int readCount() {
        long count = readVarLong();
        if (count < 0 || count > remaining()) {
            throw new MalformedException("a length of " + count + " with " + remaining() + " bytes left");
        }
        return (int) count;
    }

    public byte[] readBytes() {
        int length = readCount();
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    public String readString() {
        int length = readCount();
        position += length;
        return new String(bytes, position - length, length, StandardCharsets.UTF_8);
    }

    /** Reads a length, and then only within it, skipping whatever {@code reader} leaves. */
    <T> T readDelimited(Supplier<T> reader) {
        int length = readCount();
        int outerEnd = end;
        end = position + length;
        T value = reader.get();
        position = end;
        end = outerEnd;
        return value;
    }

    public void expectEnd() {
        if (remaining() > 0) {
            throw new MalformedException(remaining() + " bytes are left over");
        }
    }
}
