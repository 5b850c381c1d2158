package io.skipcast.server.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** One connection. By itself it only connects, which is how a persistent session is deleted. */
class LoadClient implements Protocol.Listener {
    final Hub hub;
    private final InetSocketAddress address;
    private final TcpWire tcp;
    private final Wire wire;
    private final Carry unread = new Carry();
    private boolean connected;
    private boolean closed;

    /** When the bytes being decoded were read. */
    long readNanos;

    LoadClient(Hub hub, InetSocketAddress address, String id, boolean persistent) throws IOException {
        this.hub = hub;
        this.address = address;
        tcp = hub.dial(address, this);
        wire = hub.layersOver(tcp, address);
        hub.protocol.connect(out(), id, persistent);
        flush();
    }

    @Override
    public void connected(int receiveMaximum) {
        connected = true;
        hub.tally.connected++;
    }

    @Override
    public void ponged() {
        if (connected) {
            subscribed();
        } else {
            connected(Integer.MAX_VALUE);
        }
    }

    /** Called after each turn of the connection, with nothing left in the output buffer. */
    void served() {}

    final void serve() {
        try {
            tcp.resume();
            ByteBuffer in = unread.restore(hub.buffers.in);
            wire.read(in);
            readNanos = System.nanoTime();
            hub.protocol.decode(in.flip(), out(), this);
            if (in.remaining() > hub.buffers.maxPacketBytes) {
                throw new IOException("the broker sent a packet larger than any that was published");
            }
            unread.keep(in);
            flush();
            served();
        } catch (IOException e) {
            fail(String.valueOf(e.getMessage()));
        } catch (IndexOutOfBoundsException e) {
            fail("the broker sent a malformed packet");
        }
    }

    /** The shared output buffer, emptied. */
    final ByteBuffer out() {
        return hub.buffers.out.clear();
    }

    final void flush() {
        ByteBuffer out = hub.buffers.out.flip();
        try {
            if (out.hasRemaining() && !closed) {
                wire.write(out);
            }
        } catch (IOException e) {
            fail(String.valueOf(e.getMessage()));
        }
    }

    final boolean isClosed() {
        return closed;
    }

    final boolean canSend() {
        return !closed && !tcp.isBackedUp();
    }

    final void close() {
        if (connected) {
            hub.protocol.disconnect(out());
            flush();
        }
        closed = true;
        tcp.close();
    }

    private void fail(String cause) {
        if (closed) {
            return;
        }
        closed = true;
        tcp.close();
        hub.tally.disconnects++;
        if (hub.tally.firstFailure == null) {
            hub.tally.firstFailure = address.getHostString() + ":" + address.getPort() + ": " + cause;
        }
    }
}
