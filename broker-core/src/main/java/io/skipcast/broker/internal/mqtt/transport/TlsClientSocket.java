package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * TLS on the JDK's sockets. While nothing waits in Netty, bytes go through the engine and straight to the socket, which saves
 * two pooled buffers and a copy for each write. Handshakes, changes of key and all reading stay with Netty's handler.
 */
final class TlsClientSocket extends ClientSocket {
    /** Room for the records of a full outbox. */
    static final int RECORDS_BYTES = 128 << 10;

    private final SocketChannel socket;
    private final ChannelHandlerContext tls;
    private final SSLEngine engine;
    private final ByteBuffer records;

    /** Netty's own count of bytes misses those that are passing from one of its queues to the next. */
    private int writesInNetty;

    /** {@code records} is scratch space, which the sockets of one event loop share. */
    TlsClientSocket(
            ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote, boolean advertised, ByteBuffer records) {
        super(pipelineEnd, remote, advertised);
        this.records = records;
        socket = jdkSocket(pipelineEnd);
        tls = pipelineEnd.pipeline().context(SslHandler.class);
        engine = ((SslHandler) tls.handler()).engine();
    }

    @Override
    boolean writeAtOnce(ByteBuffer bytes) {
        if (writesInNetty > 0 || holdsPayloads() || holdsBytes()) {
            return false;
        }
        encrypt(bytes);
        return sendRecords() && !bytes.hasRemaining();
    }

    @Override
    ChannelPromise writePromise() {
        writesInNetty++;
        return context().newPromise().addListener(written -> {
            writesInNetty--;
            if (!written.isSuccess()) {
                exceptionCaught(context(), written.cause());
            }
        });
    }

    /** Stops early if the engine has something else to do, or has closed. */
    private void encrypt(ByteBuffer bytes) {
        records.clear();
        try {
            boolean open = true;
            while (open && bytes.hasRemaining() && engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
                SSLEngineResult result = engine.wrap(bytes, records);
                open = result.getStatus() == SSLEngineResult.Status.OK && result.bytesConsumed() > 0;
            }
        } catch (SSLException e) {
            records.clear();
            exceptionCaught(context(), e);
        }
        records.flip();
    }

    /** What the socket does not take is encrypted already, so it joins Netty's queue beyond the handler. */
    private boolean sendRecords() {
        try {
            socket.write(records);
        } catch (IOException e) {
            exceptionCaught(context(), e);
            return false;
        }
        if (!records.hasRemaining()) {
            return true;
        }
        tls.write(allocate(records.remaining()).writeBytes(records), tls.voidPromise());
        return false;
    }
}
