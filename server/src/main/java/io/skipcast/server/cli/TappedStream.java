package io.skipcast.server.cli;

import java.io.IOException;
import java.io.InputStream;

/** Shows a listener all that is read through it. */
final class TappedStream extends InputStream {
    interface Listener {
        void passed(byte[] bytes, int offset, int length) throws IOException;
    }

    private final InputStream in;
    private final Listener listener;

    /** The caller closes {@code in}. */
    TappedStream(InputStream in, Listener listener) {
        this.in = in;
        this.listener = listener;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        if (count > 0) {
            listener.passed(into, offset, count);
        }
        return count;
    }
}
