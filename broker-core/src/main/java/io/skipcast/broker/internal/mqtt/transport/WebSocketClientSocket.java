package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.netty.util.ReferenceCountUtil;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.vertx.core.net.SocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** MQTT's byte stream in binary WebSocket frames, whose bounds mean nothing to it. */
final class WebSocketClientSocket extends ClientSocket implements WebSocketFrameReader.Listener {
    private final WebSocketFrameReader frames = new WebSocketFrameReader(this);
    private @Nullable WebSocketCloseStatus closeStatus;
    private boolean pongOnItsWay;
    private byte @Nullable [] unansweredPing;

    WebSocketClientSocket(ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote) {
        // Brokers advertise a whole URL, which a client can judge whichever WebSocket port it came to.
        super(pipelineEnd, remote, true);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        // There is none if the socket has closed already.
        ChannelHandlerContext decoder = context.pipeline().context(WebSocketFrameDecoder.class);
        if (decoder != null) {
            context.pipeline().remove(decoder.handler());
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            if (message instanceof ByteBuf bytes && !connection().closed()) {
                connection().heard();
                frames.read(bytes);
            }
        } catch (CorruptedWebSocketFrameException e) {
            closeStatus = e.closeStatus();
            connection().closer().failed(Violation.protocolError(String.valueOf(e.getMessage())));
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void data(ByteBuf bytes) {
        connection().received(bytes);
    }

    @Override
    public void control(int opcode, byte[] payload) {
        if (opcode == WebSocketFrameReader.CLOSE) {
            close();
        } else if (opcode == WebSocketFrameReader.PING) {
            unansweredPing = payload;
            answerPing();
        }
    }

    @Override
    Object frame(ByteBuf bytes) {
        return new BinaryWebSocketFrame(bytes);
    }

    @Override
    void closingFor(Reason reason) {
        if (writable()) {
            lingerOnClose();
        }
        if (closeStatus == null) {
            closeStatus = statusOf(reason);
        }
    }

    @Override
    void close() {
        context()
                .writeAndFlush(new CloseWebSocketFrame(
                        Objects.requireNonNullElse(closeStatus, WebSocketCloseStatus.NORMAL_CLOSURE)));
        super.close();
    }

    /** One pong waits in the socket at a time, and then only the latest ping is answered (RFC 6455, 5.5.3). */
    private void answerPing() {
        if (unansweredPing != null && !pongOnItsWay && !connection().closed()) {
            PongWebSocketFrame pong = new PongWebSocketFrame(Unpooled.wrappedBuffer(unansweredPing));
            unansweredPing = null;
            pongOnItsWay = true;
            context().writeAndFlush(pong).addListener(sent -> {
                pongOnItsWay = false;
                answerPing();
            });
        }
    }

    private static WebSocketCloseStatus statusOf(Reason reason) {
        return switch (reason) {
            case PACKET_TOO_LARGE -> WebSocketCloseStatus.MESSAGE_TOO_BIG;
            case SERVER_SHUTTING_DOWN -> WebSocketCloseStatus.ENDPOINT_UNAVAILABLE;
            case SERVER_UNAVAILABLE, SERVER_BUSY, CONNECTION_RATE_EXCEEDED -> WebSocketCloseStatus.TRY_AGAIN_LATER;
            case UNSPECIFIED_ERROR -> WebSocketCloseStatus.INTERNAL_SERVER_ERROR;
            default ->
                reason.breaksProtocol() ? WebSocketCloseStatus.PROTOCOL_ERROR : WebSocketCloseStatus.POLICY_VIOLATION;
        };
    }
}
