package io.skipcast.server.bench;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A socket, from the start of its connecting. */
final class TcpWire implements Wire {
    private final SocketChannel channel;
    private final SelectionKey key;
    private final Carry unsent = new Carry();
    private boolean connected;

    TcpWire(@Nullable InetAddress source, InetSocketAddress address, Selector selector, Object owner)
            throws IOException {
        channel = SocketChannel.open();
        try {
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            if (source != null) {
                channel.bind(new InetSocketAddress(source, 0));
            }
            connected = channel.connect(address);
            key = channel.register(selector, connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, owner);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    boolean isBackedUp() {
        return !unsent.isEmpty();
    }

    /** Goes on connecting or writing, if the selector says so. */
    void resume() throws IOException {
        if (key.isConnectable() || key.isWritable()) {
            connected = channel.finishConnect();
            if (connected) {
                unsent.writeTo(channel);
                watch();
            }
        }
    }

    @Override
    public void read(ByteBuffer into) throws IOException {
        if (connected && key.isReadable()) {
            int count = channel.read(into.limit(into.position() + Buffers.BATCH_BYTES));
            into.limit(into.capacity());
            if (count < 0) {
                throw new EOFException("the broker closed the connection");
            }
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (connected && unsent.isEmpty()) {
            channel.write(bytes);
        }
        if (bytes.hasRemaining()) {
            unsent.keep(bytes);
            if (connected) {
                watch();
            }
        }
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void watch() {
        key.interestOps(SelectionKey.OP_READ | (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE));
    }
}
