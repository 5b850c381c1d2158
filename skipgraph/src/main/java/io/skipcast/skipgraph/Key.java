package io.skipcast.skipgraph;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Immutable bytes in unsigned lexicographic order. Many brokers may hold the same key. */
public final class Key implements Comparable<Key> {
    static final Key EMPTY = new Key(new byte[0]);

    private final byte[] bytes;

    private Key(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Key of(byte[] bytes) {
        return new Key(bytes.clone());
    }

    /** The text's UTF-8 bytes. */
    public static Key of(String text) {
        return new Key(text.getBytes(StandardCharsets.UTF_8));
    }

    static Key readFrom(WireReader in) {
        return new Key(in.readBytes());
    }

    WireWriter writeTo(WireWriter out) {
        return out.writeBytes(bytes);
    }

    /** Returns a copy. */
    public byte[] bytes() {
        return bytes.clone();
    }

    public int length() {
        return bytes.length;
    }

    public boolean startsWith(Key prefix) {
        int length = prefix.length();
        return length <= length() && Arrays.equals(bytes, 0, length, prefix.bytes, 0, length);
    }

    /** The array itself, which must not be changed. */
    byte[] array() {
        return bytes;
    }

    /** The least key above this one. */
    Key successor() {
        return new Key(Arrays.copyOf(bytes, bytes.length + 1));
    }

    /** The least key above all that start with this one, or null if there is none. */
    @Nullable
    Key prefixEnd() {
        for (int last = bytes.length - 1; last >= 0; last--) {
            if (bytes[last] != (byte) 0xFF) {
                byte[] end = Arrays.copyOf(bytes, last + 1);
                end[last]++;
                return new Key(end);
            }
        }
        return null;
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Printable ASCII as it is, and any other byte as {@code \xNN}. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (byte b : bytes) {
            if (b >= ' ' && b <= '~' && b != '\\') {
                text.append((char) b);
            } else {
                text.append(String.format("\\x%02x", b));
            }
        }
        return text.toString();
    }
}
