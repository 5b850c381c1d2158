package io.skipcast.server.bench;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What the clients of one run share, and the loop that serves them. */
final class Hub implements Closeable {
    /** Linux takes milliseconds to find a free port once an address has used half of its 28,000. */
    private static final int CONNECTIONS_PER_ADDRESS = 5_000;

    private static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    final Workload workload;
    final Layout layout;
    final Names names;
    final Protocol protocol;
    final Buffers buffers;
    final Tally tally = new Tally();
    final List<LoadPublisher> publishers = new ArrayList<>();

    /** Publishers that may have something to send. */
    final Queue<LoadPublisher> ready = new ArrayDeque<>();

    private final boolean websocket;
    private final @Nullable SSLContext tls;
    private final Selector selector;
    private int dialled;

    Hub(Target target, Workload workload) throws IOException {
        this.workload = workload;
        layout = new Layout(workload);
        names = new Names(workload.topics);
        protocol = target.protocol != null
                ? target.protocol.create(names, workload.payloadBytes)
                : new Mqtt(target, workload, names);
        buffers = new Buffers(workload.payloadBytes);
        websocket = target.websocket;
        tls = target.tlsContext();
        selector = Selector.open();
    }

    TcpWire dial(InetSocketAddress address, LoadClient client) throws IOException {
        return new TcpWire(sourceFor(address), address, selector, client);
    }

    Wire layersOver(TcpWire tcp, InetSocketAddress address) throws IOException {
        Wire wire = tls == null ? tcp : new TlsWire(tcp, tls, address, buffers);
        return websocket ? new WebSocketWire(wire, address, buffers) : wire;
    }

    /** Sends what can be sent, then reads what has come, waiting for it no longer than the given time. */
    void turn(long waitNanos) throws IOException {
        for (int count = ready.size(); count > 0; count--) {
            ready.remove().publish();
        }
        long waitMillis = ready.isEmpty() ? TimeUnit.NANOSECONDS.toMillis(waitNanos) : 0;
        if (waitMillis > 0) {
            selector.select(Hub::serve, waitMillis);
        } else {
            selector.selectNow(Hub::serve);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }

    /** All of 127.0.0.0/8 is this machine on Linux, so a load on loopback need not run out of ports. */
    private @Nullable InetAddress sourceFor(InetSocketAddress target) throws IOException {
        int block = dialled++ / CONNECTIONS_PER_ADDRESS;
        boolean loopback = target.getAddress() instanceof Inet4Address host && host.isLoopbackAddress();
        return block > 0 && loopback && LINUX ? InetAddress.getByAddress(new byte[] {127, 0, (byte) block, 1}) : null;
    }

    private static void serve(SelectionKey key) {
        ((LoadClient) key.attachment()).serve();
    }
}
