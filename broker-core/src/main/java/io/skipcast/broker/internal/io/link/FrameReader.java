package io.skipcast.broker.internal.io.link;

import io.skipcast.wire.MalformedException;
import io.vertx.core.buffer.Buffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts a byte stream into frames, each of which follows its length in four bytes. */
final class FrameReader {
    private int limitBytes;
    private int length;
    private int lengthBytesRead;
    private byte @Nullable [] frame;
    private int filled;

    FrameReader(int limitBytes) {
        this.limitBytes = limitBytes;
    }

    static Buffer framed(byte[] frame) {
        return Buffer.buffer(Integer.BYTES + frame.length)
                .appendInt(frame.length)
                .appendBytes(frame);
    }

    /** Holds from the next frame on. */
    void limit(int bytes) {
        limitBytes = bytes;
    }

    /** Passes on each frame that these bytes complete. A frame over the limit is refused from its length. */
    void read(Buffer bytes, Consumer<byte[]> frames) {
        int position = 0;
        while (position < bytes.length()) {
            if (frame == null) {
                readLength(bytes.getUnsignedByte(position++));
            } else {
                int count = Math.min(frame.length - filled, bytes.length() - position);
                bytes.getBytes(position, position + count, frame, filled);
                position += count;
                filled += count;
            }
            byte[] current = frame;
            if (current != null && filled == current.length) {
                frame = null;
                frames.accept(current);
            }
        }
    }

    private void readLength(int nextByte) {
        length = length << Byte.SIZE | nextByte;
        if (++lengthBytesRead < Integer.BYTES) {
            return;
        }
        if (length < 0 || length > limitBytes) {
            throw new MalformedException(
                    "a frame of " + Integer.toUnsignedString(length) + " bytes, over the limit of " + limitBytes);
        }
        frame = new byte[length];
        filled = 0;
        lengthBytesRead = 0;
    }
}
