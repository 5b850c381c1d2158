package io.skipcast.server.bench;

import java.nio.ByteBuffer;

/** The start of every payload: its stream, its place in that stream, and when it was sent. */
final class Stamp {
    static final int BYTES = 16;

    private Stamp() {}

    static void write(ByteBuffer out, int stream, int sequence, long nanos) {
        out.putInt(stream).putInt(sequence).putLong(nanos);
    }

    static int stream(ByteBuffer in, int payload) {
        return in.getInt(payload);
    }

    static int sequence(ByteBuffer in, int payload) {
        return in.getInt(payload + 4);
    }

    static long nanos(ByteBuffer in, int payload) {
        return in.getLong(payload + 8);
    }
}
