package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Subscribers on one thread, and the records that they wait for. So that one reader serves four protocols, each record holds one
 * mark, a character that no protocol's own bytes have. The marks take turns, which shows a record that is lost, repeated or
 * out of order.
 */
final class Pages implements AutoCloseable {
    private static final String MARKS = "^`|~";
    private static final int RECORD_BYTES = 64;

    /** A page counts marks once it has seen so many of these, since a server's greeting may hold any bytes. */
    private static final String PROBE = "@@@@@@@@";

    private static final long PROBE_NANOS = 200_000_000;
    private static final boolean[] NOTABLE = new boolean[256];

    static {
        (MARKS + PROBE).chars().forEach(character -> NOTABLE[character] = true);
    }

    private final String server;
    private final Consumer<String> kafka;
    private final Selector selector;
    private final List<SocketChannel> sockets = new ArrayList<>();
    private final ByteBuffer buffer = ByteBuffer.allocate(256 << 10);
    private int subscribed;
    private long written;
    private long delivered;

    Pages(String server, Consumer<String> kafka) throws IOException {
        this.server = server;
        this.kafka = kafka;
        selector = Selector.open();
    }

    /** Returns once a record from Kafka has reached them all. */
    void open(int port, Greeting greeting, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            SocketChannel socket = SocketChannel.open(Ports.address(port));
            sockets.add(socket);
            socket.write(US_ASCII.encode(greeting.request()));
            if (greeting.isWebSocket()) {
                skipHead(socket);
                socket.write(ByteBuffer.wrap(greeting.frame()));
            }
            socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, new Page(greeting.isWebSocket()));
        }
        long startNanos = System.nanoTime();
        for (long probes = 0; subscribed < count; read(startNanos)) {
            if (System.nanoTime() - startNanos >= probes * PROBE_NANOS) {
                probes++;
                kafka.accept(record(PROBE + PROBE));
            }
        }
    }

    /** Writes a burst whenever every page has the last one, and gives the deliveries. */
    long feed(int burst, double seconds) throws IOException {
        long before = delivered;
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < seconds * 1e9) {
            for (int i = 0; i < burst; i++) {
                kafka.accept(record(String.valueOf(MARKS.charAt((int) (written++ % MARKS.length())))));
            }
            while (delivered < written * sockets.size()) {
                read(startNanos);
            }
        }
        return delivered - before;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (SocketChannel socket : sockets) {
            socket.close();
        }
    }

    private static String record(String mark) {
        String start = "{\"match\":42,\"home\":2,\"away\":1,\"note\":\"" + mark;
        return start + "x".repeat(RECORD_BYTES - start.length() - 2) + "\"}";
    }

    private void skipHead(SocketChannel socket) throws IOException {
        socket.socket().setSoTimeout((int) Wait.PATIENCE.toMillis());
        InputStream in = socket.socket().getInputStream();
        String head = "";
        while (!head.endsWith("\r\n\r\n")) {
            int length = in.read(buffer.array());
            if (length < 0) {
                throw new RunFailure(server + " refused a WebSocket: " + head);
            }
            head += new String(buffer.array(), 0, length, US_ASCII);
        }
    }

    private void read(long sinceNanos) throws IOException {
        if (System.nanoTime() - sinceNanos > Wait.PATIENCE.toNanos()) {
            throw new RunFailure(server + " did not deliver a record to every subscriber");
        }
        selector.select(PROBE_NANOS / 1_000_000);
        for (SelectionKey key : selector.selectedKeys()) {
            if (((SocketChannel) key.channel()).read(buffer.clear()) < 0) {
                throw new RunFailure(server + " closed a subscriber's connection");
            }
            ((Page) key.attachment()).take(buffer.array(), buffer.position());
        }
        selector.selectedKeys().clear();
    }

    private final class Page {
        /** What is left of a WebSocket frame, whose header could pass for a mark. */
        private long frameBytes;

        private int headerAt;
        private int headerBytes;
        private long announcedBytes;
        private int probeBytes;
        private long received;

        Page(boolean webSocket) {
            frameBytes = webSocket ? 0 : Long.MAX_VALUE;
        }

        void take(byte[] bytes, int end) {
            for (int at = 0; at < end; ) {
                if (frameBytes == 0) {
                    header(bytes[at++] & 0xFF);
                } else {
                    int length = (int) Math.min(frameBytes, end - at);
                    scan(bytes, at, at + length);
                    frameBytes -= length;
                    at += length;
                }
            }
        }

        private void header(int next) {
            if (headerAt == 1) {
                headerBytes = next < 126 ? 2 : next == 126 ? 4 : 10;
                announcedBytes = next < 126 ? next : 0;
            } else if (headerAt > 1) {
                announcedBytes = announcedBytes << 8 | next;
            }
            if (++headerAt > 1 && headerAt == headerBytes) {
                frameBytes = announcedBytes;
                headerAt = 0;
            }
        }

        private void scan(byte[] bytes, int from, int to) {
            for (int at = from; at < to; at++) {
                if (NOTABLE[bytes[at] & 0xFF]) {
                    note(bytes[at]);
                }
            }
        }

        private void note(byte character) {
            if (character == PROBE.charAt(0)) {
                subscribed += ++probeBytes == PROBE.length() ? 1 : 0;
            } else if (probeBytes >= PROBE.length()) {
                if (received == written || character != MARKS.charAt((int) (received++ % MARKS.length()))) {
                    throw new RunFailure(server + " lost, repeated or reordered a record");
                }
                delivered++;
            }
        }
    }
}
