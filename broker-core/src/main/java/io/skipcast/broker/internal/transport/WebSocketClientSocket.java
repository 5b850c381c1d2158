package io.skipcast.broker.internal.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.netty.util.ReferenceCountUtil;
import io.skipcast.broker.internal.mqtt.Reason;
import io.skipcast.broker.internal.mqtt.Violation;
import io.vertx.core.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** MQTT's byte stream in binary WebSocket frames, whose bounds mean nothing to it. */
final class WebSocketClientSocket extends ClientSocket {
    private @Nullable FrameMeter meter;

    WebSocketClientSocket(ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote) {
        super(pipelineEnd, remote, false);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        // There is none if the socket has closed already.
        ChannelHandlerContext decoder = context.pipeline().context(WebSocketFrameDecoder.class);
        if (decoder != null) {
            meter = new FrameMeter(connection());
            context.pipeline().addBefore(decoder.name(), "frame-meter", meter);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (meter != null && message instanceof WebSocketFrame frame) {
            meter.decoded(frame.content().readableBytes());
        }
        try {
            if (message instanceof BinaryWebSocketFrame || message instanceof ContinuationWebSocketFrame) {
                connection().received(((WebSocketFrame) message).content());
            } else if (message instanceof TextWebSocketFrame) {
                connection()
                        .closer()
                        .failed(new Violation(Reason.PROTOCOL_ERROR, "MQTT travels in binary frames, not text"));
            } else if (message instanceof PingWebSocketFrame ping && writable()) {
                context.writeAndFlush(new PongWebSocketFrame(ping.content().retain()), context.voidPromise());
            } else if (message instanceof CloseWebSocketFrame) {
                close();
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    Object frame(ByteBuf bytes) {
        return new BinaryWebSocketFrame(bytes);
    }

    @Override
    void close() {
        context().writeAndFlush(new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE));
        super.close();
    }
}
