package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Plain TCP on the JDK's sockets. While nothing waits in Netty, bytes go straight to the socket, since for a short write
 * Netty's buffer and queue add a fifth to the cost of the system call. What the socket does not take goes Netty's way.
 */
final class PlainClientSocket extends ClientSocket {
    private final SocketChannel socket;
    private boolean nettyMayHoldBytes = true;

    PlainClientSocket(ChannelHandlerContext pipelineEnd, @Nullable SocketAddress remote, boolean advertised) {
        super(pipelineEnd, remote, advertised);
        socket = jdkSocket(pipelineEnd);
    }

    @Override
    boolean writeAtOnce(ByteBuffer bytes) {
        if (nettyMayHoldBytes) {
            ChannelOutboundBuffer queue = context().channel().unsafe().outboundBuffer();
            if (queue == null || queue.totalPendingWriteBytes() > 0) {
                return false;
            }
            nettyMayHoldBytes = false;
        }
        try {
            socket.write(bytes);
            return !bytes.hasRemaining();
        } catch (IOException e) {
            // Netty's own attempt will fail too, and close the connection.
            return false;
        }
    }

    @Override
    void write(ByteBuf bytes) {
        nettyMayHoldBytes = true;
        super.write(bytes);
    }
}
