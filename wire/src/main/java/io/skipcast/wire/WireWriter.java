package io.skipcast.wire;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;

/** A growing byte buffer that {@link WireReader} reads back. */
public final class WireWriter {
    static final int MAX_VAR_LONG_BYTES = 10;

    private byte[] bytes;
    private int size;

    public WireWriter() {
        this(64);
    }

    public WireWriter(int capacity) {
        bytes = new byte[capacity];
    }

    public int size() {
        return size;
    }

    public WireWriter writeByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    /** Seven bits a byte, low bits first, so small values are short. */
    public WireWriter writeVarLong(long value) {
        reserve(MAX_VAR_LONG_BYTES);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    /** All eight bytes, high bits first, for a value such as a random id that is rarely small. */
    public WireWriter writeLong(long value) {
        for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            writeByte((int) (value >>> shift));
        }
        return this;
    }

    public <T> void writeList(Collection<T> items, Consumer<T> writeItem) {
        writeVarLong(items.size());
        items.forEach(writeItem);
    }

    public WireWriter writeBytes(byte[] value) {
        return writeBytes(value, 0, value.length);
    }

    public WireWriter writeBytes(byte[] value, int offset, int length) {
        writeVarLong(length);
        return writeRaw(value, offset, length);
    }

    /** Appends bytes without their length. */
    public WireWriter writeRaw(byte[] value, int offset, int length) {
        reserve(length);
        System.arraycopy(value, offset, bytes, size, length);
        size += length;
        return this;
    }

    public WireWriter writeString(String value) {
        return writeBytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** The buffer itself, whose first {@link #size} bytes count. Appending never changes those in an array given out. */
    public byte[] array() {
        return bytes;
    }

    /** Writes what {@code writer} does, behind its length. */
    public void writeDelimited(Runnable writer) {
        int start = writeByte(0).size;
        writer.run();
        int length = size - start;
        if (length < 0x80) {
            bytes[start - 1] = (byte) length;
            return;
        }
        byte[] body = Arrays.copyOfRange(bytes, start, size);
        size = start - 1;
        writeBytes(body);
    }

    public void clear() {
        size = 0;
    }

    private void reserve(int extra) {
        if (extra > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, extra), bytes.length + (bytes.length >> 1)));
        }
    }
}
