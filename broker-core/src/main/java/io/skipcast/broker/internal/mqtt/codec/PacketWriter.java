package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes MQTT's data types to an array that grows. */
public final class PacketWriter {
    private static final int MAX_FIELD_BYTES = 0xFFFF;

    private byte[] bytes;
    private int size;

    public PacketWriter(int capacity) {
        bytes = new byte[capacity];
    }

    public static int varIntBytes(int value) {
        return value < 1 << 7 ? 1 : value < 1 << 14 ? 2 : value < 1 << 21 ? 3 : 4;
    }

    public int size() {
        return size;
    }

    /** The array itself, which a later write may replace. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    public void clear() {
        size = 0;
    }

    /** Takes back all that was written after the first bytes. */
    void truncate(int keptBytes) {
        size = keptBytes;
    }

    public PacketWriter writeByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public PacketWriter writeShort(int value) {
        reserve(2);
        bytes[size++] = (byte) (value >> 8);
        bytes[size++] = (byte) value;
        return this;
    }

    public PacketWriter writeInt(long value) {
        return writeShort((int) (value >> 16)).writeShort((int) value);
    }

    public PacketWriter writeVarInt(int value) {
        int rest = value;
        while (rest >= 0x80) {
            writeByte(rest | 0x80);
            rest >>>= 7;
        }
        return writeByte(rest);
    }

    public PacketWriter writeBytes(byte[] source) {
        return writeBytes(source, 0, source.length);
    }

    public PacketWriter writeBytes(byte[] source, int from, int length) {
        reserve(length);
        System.arraycopy(source, from, bytes, size, length);
        size += length;
        return this;
    }

    public PacketWriter writeBinary(byte[] data) {
        if (data.length > MAX_FIELD_BYTES) {
            throw new IllegalArgumentException("an MQTT field holds at most 65,535 bytes, not " + data.length);
        }
        return writeShort(data.length).writeBytes(data);
    }

    public PacketWriter writeString(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("an MQTT string cannot hold NUL");
        }
        return writeBinary(text.getBytes(UTF_8));
    }

    /** Overwrites two bytes that were written before. */
    public void setShort(int at, int value) {
        bytes[at] = (byte) (value >> 8);
        bytes[at + 1] = (byte) value;
    }

    private void reserve(int length) {
        if (length > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length));
        }
    }
}
