package io.skipcast.server.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** Bytes that one connection must keep between turns, since the big buffers are shared. */
final class Carry {
    private static final byte[] NONE = new byte[0];

    private byte[] bytes = NONE;
    private int start;
    private int end;

    boolean isEmpty() {
        return start == end;
    }

    /** Appends the rest of a buffer. */
    void keep(ByteBuffer rest) {
        int count = rest.remaining();
        if (count == 0) {
            return;
        }
        if (end + count > bytes.length) {
            bytes = Arrays.copyOfRange(bytes, start, start + Math.max(bytes.length, 2 * (end - start + count)));
            end -= start;
            start = 0;
        }
        rest.get(bytes, end, count);
        end += count;
    }

    /** Empties a buffer, and moves all that is kept into it. */
    ByteBuffer restore(ByteBuffer buffer) {
        return isEmpty() ? buffer.clear() : buffer.clear().put(take());
    }

    /** What is kept, which stays valid until the next {@link #keep}. */
    ByteBuffer take() {
        ByteBuffer all = ByteBuffer.wrap(bytes, start, end - start);
        start = 0;
        end = 0;
        return all;
    }

    void writeTo(SocketChannel channel) throws IOException {
        start += channel.write(ByteBuffer.wrap(bytes, start, Math.min(end - start, Buffers.BATCH_BYTES)));
        if (isEmpty()) {
            take();
        }
    }
}
