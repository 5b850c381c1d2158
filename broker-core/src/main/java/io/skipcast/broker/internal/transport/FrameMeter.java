package io.skipcast.broker.internal.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.skipcast.broker.internal.mqtt.Violation;

/**
 * Counts an unfinished WebSocket frame against the limit on unfinished packets. Netty's decoder, which comes next in
 * the pipeline, holds a frame until it is whole, so the {@link PacketReceiver} never sees those bytes.
 */
final class FrameMeter extends ChannelInboundHandlerAdapter {
    private final ClientConnection connection;
    private int heldBytes;
    private int countedBytes;

    FrameMeter(ClientConnection connection) {
        this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        heldBytes += message instanceof ByteBuf bytes ? bytes.readableBytes() : 0;
        context.fireChannelRead(message);
        if (heldBytes > PacketReceiver.SMALL_BYTES && !connection.closed()) {
            try {
                connection.services().limits().takePartialBytes(heldBytes - countedBytes, connection.authenticated());
                countedBytes = heldBytes;
            } catch (Violation e) {
                connection.closer().failed(e);
            }
        }
    }

    /** The decoder has let go of a frame. Its header had two fixed bytes, a mask, and perhaps a longer length. */
    void decoded(int payloadBytes) {
        int lengthBytes = payloadBytes < 126 ? 0 : payloadBytes <= 0xFFFF ? 2 : 8;
        heldBytes = Math.max(0, heldBytes - 6 - lengthBytes - payloadBytes);
        release();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        release();
    }

    private void release() {
        if (countedBytes > 0) {
            connection.services().limits().releasePartialBytes(countedBytes);
            countedBytes = 0;
        }
    }
}
