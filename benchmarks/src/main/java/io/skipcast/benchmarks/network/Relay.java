package io.skipcast.benchmarks.network;

import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A TCP proxy that stands at a broker's advertised address, and behaves as the network would. Across a cut, bytes and
 * closes wait in silence, as they would for retransmission, and no new connection gets through. It listens only while
 * its target does, so that a dead broker's address refuses connections.
 */
public final class Relay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

    /** Names the way that an accepted connection has come, if its dialler is still there. */
    public interface Tracer {
        Optional<Way> trace(Socket accepted) throws IOException;
    }

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private final int port = LoopbackPorts.next();
    private final int targetPort;
    private final LinkCuts network;
    private final Tracer tracer;
    private final Map<Socket, Way> connections = new ConcurrentHashMap<>();
    private volatile @Nullable ServerSocket listener;
    private volatile boolean closed;
    private volatile Duration delay = Duration.ZERO;

    public Relay(int targetPort, LinkCuts network, Tracer tracer) {
        this.targetPort = targetPort;
        this.network = network;
        this.tracer = tracer;
        Thread acceptor = new Thread(this::followTarget, "relay-" + port);
        acceptor.setDaemon(true);
        acceptor.start();
    }

    /** One that nothing cuts, so it need not know who dials. */
    public static Relay uncut(int targetPort) {
        return new Relay(targetPort, new LinkCuts(), accepted -> Optional.of(new Way("anyone", "target", true)));
    }

    /** From now on bytes take this much longer in each direction, on open connections too. */
    public void delay(Duration oneWay) {
        delay = oneWay;
    }

    public int port() {
        return port;
    }

    /** Breaks connections, as a firewall that forgot them would. */
    public void reset(Predicate<Way> ways) {
        connections.forEach((socket, way) -> {
            if (ways.test(way)) {
                closeQuietly(socket);
            }
        });
    }

    /** Stops listening until the target is seen to listen again. */
    void targetGone() {
        ServerSocket current = listener;
        if (current != null) {
            closeQuietly(current);
        }
    }

    @Override
    public void close() {
        closed = true;
        targetGone();
        reset(way -> true);
    }

    private void followTarget() {
        while (!closed) {
            if (Wait.within(Duration.ofSeconds(1), () -> Ports.isListening(targetPort))) {
                accept();
            }
        }
    }

    private void accept() {
        try (ServerSocket server = new ServerSocket()) {
            listener = server;
            server.bind(Ports.address(port));
            while (!closed) {
                Socket accepted = server.accept();
                spawn(() -> serve(accepted), accepted);
            }
        } catch (IOException e) {
            Wait.hold(Duration.ofMillis(50));
        }
    }

    private void serve(Socket dialler) throws IOException, InterruptedException {
        Way way = tracer.trace(dialler).orElse(null);
        if (way == null) {
            return;
        }
        if (network.isCut(way) || network.isCut(way.back())) {
            network.awaitOpen(way);
            network.awaitOpen(way.back());
            return;
        }
        try (Socket target = new Socket()) {
            connect(target);
            connections.put(dialler, way);
            Thread answers = spawn(() -> pump(target, dialler, way.back()), dialler);
            pump(dialler, target, way);
            answers.join();
        } finally {
            connections.remove(dialler);
        }
    }

    private void connect(Socket target) throws IOException {
        try {
            target.connect(Ports.address(targetPort));
        } catch (IOException e) {
            targetGone();
            throw e;
        }
    }

    private void pump(Socket from, Socket to, Way way) throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        byte[] bytes = new byte[16 << 10];
        try (DelayLine line = new DelayLine(to.getOutputStream())) {
            for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
                network.awaitOpen(way);
                line.write(bytes, count, delay);
            }
        } finally {
            network.awaitOpen(way);
        }
        to.shutdownOutput();
    }

    /** A connection's failure is ordinary here, and is passed on by closing the socket. */
    private static Thread spawn(Task task, Socket closedAfter) {
        Thread thread = new Thread(
                () -> {
                    try (closedAfter) {
                        task.run();
                    } catch (IOException | UncheckedIOException | InterruptedException e) {
                        LOG.debug("A relayed connection ended", e);
                    }
                },
                "relay-pump");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Cannot close a socket", e);
        }
    }
}
