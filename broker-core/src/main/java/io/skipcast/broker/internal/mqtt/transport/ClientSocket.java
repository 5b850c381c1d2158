package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.util.ReferenceCountUtil;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.node.stats.Count;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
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
    static final int READS_PER_TURN = 2;

    private static final int LINGER_SECONDS = 5;

    /** What Netty counts for each write, beyond its bytes. */
    private static final int WRITE_OVERHEAD_BYTES = 96;

    private final InetSocketAddress address;
    private final boolean advertised;
    private boolean lingers;
    private boolean encrypted;
    private boolean inBudget;

    /** The shared payloads that are not yet sent to their end. */
    private int payloadBytes;

    /** What waits behind {@link PayloadSlices}, where Netty does not count it. */
    private int bytesBehindSlices;

    @SuppressWarnings("NullAway.Init") // Set by attach(), before any event.
    private ChannelHandlerContext context;

    @SuppressWarnings("NullAway.Init")
    private ClientConnection connection;

    /** {@code remote} is the peer as Vert.x knows it, which takes a PROXY header into account. */
    ClientSocket(ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote, boolean advertised) {
        this.advertised = advertised;
        address = addressOf(pipelineEnd.channel(), remote);
    }

    /** For a socket that carries its bytes with no framing. An application's own Vert.x may use a native transport. */
    static ClientSocket of(
            ChannelHandlerContext pipelineEnd,
            @Nullable SocketAddress remote,
            boolean advertised,
            ConnectionLoop loop) {
        if (!(pipelineEnd.channel() instanceof NioSocketChannel)) {
            return new ClientSocket(pipelineEnd, remote, advertised);
        }
        return pipelineEnd.pipeline().get(SslHandler.class) == null
                ? new PlainClientSocket(pipelineEnd, remote, advertised)
                : new TlsClientSocket(pipelineEnd, remote, advertised, loop.tlsRecords());
    }

    static SocketChannel jdkSocket(ChannelHandlerContext pipelineEnd) {
        return (SocketChannel)
                ((NioSocketChannel) pipelineEnd.channel()).unsafe().ch();
    }

    static InetSocketAddress addressOf(Channel channel, @Nullable SocketAddress remote) {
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
        encrypted = context.pipeline().get(SslHandler.class) != null;
        if (encrypted) {
            if (context.pipeline().get(ChunkedWriteHandler.class) == null) {
                context.pipeline().addBefore(context.name(), null, new ChunkedWriteHandler());
            }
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
        return certificateOf(context.channel());
    }

    static @Nullable X509Certificate certificateOf(Channel channel) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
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

    /** Consumes what the socket takes now, if this kind of socket can. False if {@link #write} and {@link #flush} must follow. */
    boolean writeAtOnce(ByteBuffer bytes) {
        return false;
    }

    /** Call it before writing. A socket that has emptied meanwhile loses its place among those that are full. */
    final void recount() {
        if (inBudget) {
            updateBudget();
        }
    }

    void write(ByteBuf bytes) {
        if (inBudget) {
            bytesBehindSlices += encrypted && holdsPayloads() ? bytes.readableBytes() + WRITE_OVERHEAD_BYTES : 0;
        }
        context.write(frame(bytes), writePromise());
    }

    ChannelPromise writePromise() {
        return context.voidPromise();
    }

    /** Writes a payload that other sockets may be sending too. */
    final void write(SocketBudget.Payload payload) {
        ByteBuf bytes = payload.bytes();
        int size = bytes.readableBytes();
        Object message = encrypted ? new PayloadSlices(bytes, this) : frame(bytes.retainedDuplicate());
        payload.retain();
        payloadBytes += size;
        context.write(message).addListener(written -> {
            payloadBytes -= size;
            bytesBehindSlices = 0;
            payload.release();
            if (!written.isSuccess()) {
                exceptionCaught(context, written.cause());
            }
        });
    }

    final void flush() {
        context.flush();
        if (holdsBytes()) {
            updateBudget();
            connection.socketBudget().enforce(this);
        }
    }

    /** Whether the operating system has yet to take some of what was written. */
    final boolean holdsBytes() {
        return bytesInNetty() > 0;
    }

    final boolean holdsPayloads() {
        return payloadBytes > 0;
    }

    /** What it holds apart from shared payloads. */
    final long ownBytes() {
        return Math.max(0, encrypted ? bytesInNetty() + bytesBehindSlices : bytesInNetty() - payloadBytes);
    }

    /** Closes at once, to give back what it holds. The client would not read a last word, not even TLS's. */
    final void abandon() {
        if (!connection.closed()) {
            connection.services().stats().add(Count.SLOW_CLIENTS_DISCONNECTED, 1);
            connection.logRefusal("connection", "it does not read, and others need the memory (limits.socket-buffers)");
        }
        Channel channel = context.channel();
        context.pipeline().firstContext().close();
        // Slices that wait are let go only at a flush.
        channel.flush();
    }

    private long bytesInNetty() {
        ChannelOutboundBuffer queue = context.channel().unsafe().outboundBuffer();
        return queue == null ? 0 : queue.totalPendingWriteBytes();
    }

    private void updateBudget() {
        inBudget = connection.socketBudget().update(this);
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
        try {
            // A stream's socket may yet be handed requests that were decoded behind its own.
            if (message instanceof ByteBuf bytes) {
                connection.received(bytes);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ignored) {
        // Vert.x has read nothing, so it has nothing to finish.
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext ignored) {
        if (inBudget && writable()) {
            connection.socketBudget().progressed(this);
        }
        connection.sender().writabilityChanged();
    }

    @Override
    public final void channelInactive(ChannelHandlerContext ignored) {
        updateBudget();
        connection.peerClosed();
        context.fireChannelInactive();
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) {
        if (cause instanceof Error) {
            connection.reportFailure(cause);
        } else {
            LOG.debug("The socket of {} failed", address, cause);
        }
        context.close();
    }
}
