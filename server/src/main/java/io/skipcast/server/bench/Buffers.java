package io.skipcast.server.bench;

import java.nio.ByteBuffer;

/**
 * The buffers that all connections share, one turn at a time. Each layer's input has room for all that the layer below
 * can pass up at once, and for the unfinished unit from the turn before.
 */
final class Buffers {
    /** The most that is read, or published, in one turn of a connection. */
    static final int BATCH_BYTES = 256 << 10;

    /** More than a TLS record, an HTTP response's head or a packet's header. */
    static final int SLACK_BYTES = 64 << 10;

    final ByteBuffer tlsIn = ByteBuffer.allocate(BATCH_BYTES + SLACK_BYTES);
    final ByteBuffer tlsOut = ByteBuffer.allocate(SLACK_BYTES);
    final ByteBuffer websocketIn = ByteBuffer.allocateDirect(BATCH_BYTES + 3 * SLACK_BYTES);
    final ByteBuffer websocketOut = ByteBuffer.allocateDirect(SLACK_BYTES);
    final ByteBuffer in;
    final ByteBuffer out;
    final int maxPacketBytes;

    /** The rest of a payload, after its stamp. */
    final byte[] padding;

    Buffers(int payloadBytes) {
        maxPacketBytes = payloadBytes + SLACK_BYTES;
        padding = new byte[payloadBytes - Stamp.BYTES];
        in = ByteBuffer.allocateDirect(maxPacketBytes + websocketIn.capacity() + SLACK_BYTES);
        out = ByteBuffer.allocateDirect(in.capacity());
    }
}
