package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.stream.ChunkedInput;

/**
 * A large payload that Netty takes a slice at a time, while the socket has room. Given all of it at once, TLS would
 * encrypt a whole copy for each subscriber.
 */
final class PayloadSlices implements ChunkedInput<Object> {
    /** Two TLS records. */
    private static final int SLICE_BYTES = 32 << 10;

    private final ByteBuf payload;
    private final ClientSocket socket;
    private int taken;

    /** The payload must be kept until the write has ended. */
    PayloadSlices(ByteBuf payload, ClientSocket socket) {
        this.payload = payload;
        this.socket = socket;
    }

    @Override
    public Object readChunk(ByteBufAllocator allocator) {
        int bytes = Math.min(SLICE_BYTES, payload.readableBytes() - taken);
        ByteBuf slice = payload.retainedSlice(payload.readerIndex() + taken, bytes);
        taken += bytes;
        return socket.frame(slice);
    }

    @Override
    @Deprecated
    public Object readChunk(ChannelHandlerContext context) {
        return readChunk(context.alloc());
    }

    @Override
    public boolean isEndOfInput() {
        return taken == payload.readableBytes();
    }

    @Override
    public long length() {
        return payload.readableBytes();
    }

    @Override
    public long progress() {
        return taken;
    }

    @Override
    public void close() {}
}
