package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection's bytes, in and out. It sits in the socket's pipeline just before Vert.x's handler, which would copy
 * each buffer and make a future for each write.
 */
class ClientSocket extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientSocket.class);

    /** Two reads of at most 64 KiB in a turn, so that a flooding client shares its loop. */
    private static final int READS_PER_TURN = 2;

    private static final int LINGER_SECONDS = 5;

    private final InetSocketAddress address;
    private final boolean advertised;
    private boolean lingers;

    @SuppressWarnings("NullAway.Init") // Set by attach(), before any event.
    private ChannelHandlerContext context;

    @SuppressWarnings("NullAway.Init")
    private ClientConnection connection;

    /** {@code remote} is the peer as Vert.x knows it, which takes a PROXY header into account. */
    ClientSocket(ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote, boolean advertised) {
        this.advertised = advertised;
        address = addressOf(pipelineEnd.channel(), remote);
    }

    private static InetSocketAddress addressOf(Channel channel, @Nullable SocketAddress remote) {
        if (remote != null && remote.isInetSocket() && remote.hostAddress() != null) {
            InetSocketAddress client = new InetSocketAddress(remote.hostAddress(), remote.port());
            if (!client.equals(channel.remoteAddress())) {
                return client;
            }
        }
        // The channel keeps its own anyway, and a copy would be held for as long as the connection.
        return (InetSocketAddress) channel.remoteAddress();
    }

    final void attach(ChannelHandlerContext pipelineEnd, ClientConnection owner) {
        connection = owner;
        pipelineEnd.pipeline().addBefore(pipelineEnd.name(), "mqtt", this);
        context = pipelineEnd.pipeline().context(this);
        if (context.channel().config().getRecvByteBufAllocator() instanceof MaxMessagesRecvByteBufAllocator reads) {
            reads.maxMessagesPerRead(READS_PER_TURN);
        }
        if (context.pipeline().get(SslHandler.class) != null) {
            context.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext first, Object bytes) {
                    owner.heard();
                    first.fireChannelRead(bytes);
                }
            });
        }
        if (!context.channel().isActive()) {
            owner.peerClosed();
        }
    }

    final InetSocketAddress address() {
        return address;
    }

    /** Whether it came to the kind of port that brokers advertise, and so could follow a redirect. */
    final boolean advertised() {
        return advertised;
    }

    final @Nullable X509Certificate certificate() {
        SslHandler tls = context.pipeline().get(SslHandler.class);
        try {
            return tls == null
                    ? null
                    : (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }

    final ByteBuf allocate(int bytes) {
        return context.alloc().directBuffer(bytes);
    }

    /** Consumes what the socket takes now, if this kind of socket can. False if any bytes remain for {@link #write}. */
    boolean writeAtOnce(ByteBuffer bytes) {
        return false;
    }

    void write(ByteBuf bytes) {
        context.write(frame(bytes), context.voidPromise());
    }

    final void flush() {
        context.flush();
    }

    final boolean writable() {
        return context.channel().isWritable();
    }

    final void reading(boolean on) {
        context.channel().config().setAutoRead(on);
    }

    /** Closing a socket that has unread bytes resets it, and the client may then lose what it was last sent. */
    final void lingerOnClose() {
        lingers = true;
    }

    /** Hears why the broker is about to close, in case this kind of socket can pass that on. */
    void closingFor(Reason reason) {}

    void close() {
        if (!lingers) {
            context.close();
            return;
        }
        // The closed connection discards what is read, until the client closes its end too.
        reading(true);
        context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> endOutput());
        Future<?> limit = context.executor().schedule(() -> context.close(), LINGER_SECONDS, TimeUnit.SECONDS);
        context.channel().closeFuture().addListener(closed -> limit.cancel(false));
    }

    private void endOutput() {
        SslHandler tls = context.pipeline().get(SslHandler.class);
        if (tls != null) {
            tls.closeOutbound();
        } else if (context.channel() instanceof DuplexChannel socket) {
            socket.shutdownOutput();
        }
    }

    Object frame(ByteBuf bytes) {
        return bytes;
    }

    final ClientConnection connection() {
        return connection;
    }

    final ChannelHandlerContext context() {
        return context;
    }

    @Override
    public void channelRead(ChannelHandlerContext ignored, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            connection.received(bytes);
        } finally {
            bytes.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ignored) {
        // Vert.x has read nothing, so it has nothing to finish.
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext ignored) {
        connection.sender().writabilityChanged();
    }

    @Override
    public final void channelInactive(ChannelHandlerContext ignored) {
        connection.peerClosed();
        context.fireChannelInactive();
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) {
        LOG.debug("The socket of {} failed", address, cause);
        context.close();
    }
}
