package io.skipcast.server.bench;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A byte stream that never blocks: TCP, or a layer on top of it. */
interface Wire {
    /** Appends what has arrived, which may be nothing. */
    void read(ByteBuffer into) throws IOException;

    /** Takes all the bytes, and keeps those that cannot go yet. */
    void write(ByteBuffer bytes) throws IOException;
}
