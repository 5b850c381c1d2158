package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Reads MQTT's data types from a range of an array. Whatever breaks their rules is a {@link Violation}. */
public final class PacketReader {
    private static final byte[] EMPTY = {};

    private byte[] bytes = EMPTY;
    private int position;
    private int limit;

    /** Points the reader at a range, which it does not copy. */
    public PacketReader over(byte[] source, int from, int to) {
        bytes = source;
        position = from;
        limit = to;
        return this;
    }

    public int remaining() {
        return limit - position;
    }

    public int readByte() {
        return bytes[advance(1)] & 0xFF;
    }

    public int readShort() {
        int at = advance(2);
        return (bytes[at] & 0xFF) << 8 | bytes[at + 1] & 0xFF;
    }

    public long readInt() {
        return (long) readShort() << 16 | readShort();
    }

    public int readVarInt() {
        int value = 0;
        for (int shift = 0; shift < 28; shift += 7) {
            int digit = readByte();
            value |= (digit & 0x7F) << shift;
            if (digit == 0 && shift > 0) {
                throw Violation.malformed("a variable byte integer is longer than it need be");
            }
            if (digit < 0x80) {
                return value;
            }
        }
        throw Violation.malformed("a variable byte integer has more than four bytes");
    }

    public byte[] readBytes(int length) {
        int at = advance(length);
        return length == 0 ? EMPTY : Arrays.copyOfRange(bytes, at, at + length);
    }

    public byte[] readBinary() {
        return readBytes(readShort());
    }

    /** Reads binary data, and returns {@code likely} itself if that is what it holds. */
    byte[] readBinary(byte[] likely) {
        int length = readShort();
        int at = advance(length);
        boolean same = Arrays.equals(bytes, at, at + length, likely, 0, likely.length);
        return same ? likely : Arrays.copyOfRange(bytes, at, at + length);
    }

    public String readString() {
        return text(readBinary());
    }

    /** A reader of the next {@code length} bytes, which this one skips. */
    PacketReader slice(int length) {
        int at = advance(length);
        return new PacketReader().over(bytes, at, at + length);
    }

    void expectEnd() {
        if (position != limit) {
            throw Violation.malformed("a packet has bytes after its last field");
        }
    }

    static String text(byte[] utf8) {
        String text = new String(utf8, UTF_8);
        // The lenient decoder is much the faster, and leaves a replacement character wherever it mends something.
        if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), utf8)) {
            throw Violation.malformed("a string is not valid UTF-8");
        }
        if (text.indexOf('\0') >= 0) {
            throw Violation.malformed("a string holds NUL");
        }
        return text;
    }

    private int advance(int length) {
        if (length > limit - position) {
            throw Violation.malformed("a field runs past the end of its packet");
        }
        position += length;
        return position - length;
    }
}
