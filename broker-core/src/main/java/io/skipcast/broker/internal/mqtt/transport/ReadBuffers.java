package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;

/**
 * What all the plain sockets of one event loop read into, in place of a pooled buffer for each read and an estimate of its
 * size for each socket. The bytes hold only until the next read.
 *
 * <p>A socket's first read of a turn is short, so that a connection that turns out to be stalled is left holding little.
 */
final class ReadBuffers extends DefaultMaxMessagesRecvByteBufAllocator {
    private final ByteBuf first = lasting(PacketReceiver.SMALL_BYTES);
    private final ByteBuf later = lasting(PacketReceiver.CHUNK_BYTES);

    private final MaxMessageHandle reads = new MaxMessageHandle() {
        @Override
        public ByteBuf allocate(ByteBufAllocator unused) {
            return next().clear();
        }

        @Override
        public int guess() {
            return next().capacity();
        }

        private ByteBuf next() {
            return totalBytesRead() == 0 ? first : later;
        }
    };

    ReadBuffers() {
        super(1 + ClientSocket.READS_PER_TURN);
    }

    @Override
    public ExtendedHandle newHandle() {
        return reads;
    }

    private static ByteBuf lasting(int bytes) {
        return Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(bytes)));
    }
}
