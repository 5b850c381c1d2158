package io.skipcast.wire;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

    /** Reads a number that is not negative, and refuses any spelling of it but the shortest. */
    public long readNumber() {
        int start = position;
        long value = readVarLong();
        expect(position - start < WireWriter.MAX_VAR_LONG_BYTES, "a number is too long");
        expect(position - start == 1 || bytes[position - 1] != 0, "a number is padded");
        return value;
    }

    public int readUpTo(int max, String name) {
        long value = readNumber();
        if (value > max) {
            throw new MalformedException(name + " is " + value + ", above " + max);
        }
        return (int) value;
    }

    public long readLong() {
        long value = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            value = value << Byte.SIZE | readByte();
        }
        return value;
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
        long count = readNumber();
        if (count > remaining()) {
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

    public <T> List<T> readList(Supplier<T> readItem) {
        return readList(Integer.MAX_VALUE, readItem);
    }

    public <T> List<T> readList(int maxSize, Supplier<T> readItem) {
        int size = readCount();
        if (size > maxSize) {
            throw new MalformedException("a list of " + size + " is over the limit of " + maxSize);
        }
        List<T> items = new ArrayList<>();
        while (items.size() < size) {
            items.add(readItem.get());
        }
        return items;
    }

    /** Reads a length, and then only within it, skipping whatever {@code reader} leaves. */
    public <T> T readDelimited(Supplier<T> reader) {
        int length = readCount();
        int outerEnd = end;
        end = position + length;
        T value = reader.get();
        position = end;
        end = outerEnd;
        return value;
    }

    public void expect(boolean condition, String fault) {
        if (!condition) {
            throw new MalformedException(fault);
        }
    }

    public void expectEnd() {
        if (remaining() > 0) {
            throw new MalformedException(remaining() + " bytes are left over");
        }
    }
}
