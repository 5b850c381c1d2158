package io.skipcast.node.storage;

import io.skipcast.node.codec.WireWriter;
import io.skipcast.node.codec.Writable;
import org.jspecify.annotations.Nullable;

/** The current value of a key, and where the log holds it. */
final class LiveEntry {
    private final long key;
    private final Writable value;
    private final int bytes;
    private byte @Nullable [] encoded;
    private long chunk;

    /** Encodes the value at once, since back-pressure needs its size, and keeps the result until it is first written. */
    LiveEntry(long key, Writable value, WireWriter scratch) {
        this.key = key;
        this.value = value;
        this.encoded = encode(value, scratch);
        this.bytes = Chunk.putBytes(key, encoded.length);
    }

    long key() {
        return key;
    }

    int bytes() {
        return bytes;
    }

    long chunk() {
        return chunk;
    }

    void writeTo(WireWriter out, long chunkNumber, WireWriter scratch) {
        Chunk.writePut(out, key, encoded != null ? encoded : encode(value, scratch));
        encoded = null;
        chunk = chunkNumber;
    }

    private static byte[] encode(Writable value, WireWriter scratch) {
        scratch.clear();
        value.writeTo(scratch);
        return scratch.toByteArray();
    }
}
