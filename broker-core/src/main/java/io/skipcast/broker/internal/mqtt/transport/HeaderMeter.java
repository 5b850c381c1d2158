package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import java.util.function.Consumer;

/** Counts the unfinished head of an HTTP request against the limit on unfinished packets, since Netty holds it. */
final class HeaderMeter extends ChannelInboundHandlerAdapter {
    private final ConnectionLimits limits;
    private final Consumer<String> onRefused;
    private int heldBytes;
    private int countedBytes;
    private boolean inBody;

    HeaderMeter(ConnectionLimits limits, Consumer<String> onRefused) {
        this.limits = limits;
        this.onRefused = onRefused;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        heldBytes += !inBody && message instanceof ByteBuf bytes ? bytes.readableBytes() : 0;
        context.fireChannelRead(message);
        if (heldBytes > PacketReceiver.SMALL_BYTES && !context.isRemoved()) {
            try {
                limits.takePartialBytes(heldBytes - countedBytes, false);
                countedBytes = heldBytes;
            } catch (Violation e) {
                onRefused.accept(e.detail());
                context.close();
            }
        }
    }

    /** Goes behind the decoder, to tell when a body is coming. That is not held here: its route counts it or drops it. */
    ChannelHandler bodyWatcher() {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                if (message instanceof HttpObject) {
                    inBody = !(message instanceof LastHttpContent);
                }
                context.fireChannelRead(message);
            }
        };
    }

    void requestComplete() {
        limits.releasePartialBytes(countedBytes);
        countedBytes = 0;
        heldBytes = 0;
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        requestComplete();
    }
}
