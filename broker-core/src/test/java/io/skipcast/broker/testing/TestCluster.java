package io.skipcast.broker.testing;

import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Port;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Real brokers in this JVM, named a, b, c and so on, with MQTT and WebSocket on free loopback ports. */
public final class TestCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final int FIRST_PORT = 20_000;
    private static final int PORT_COUNT = 12_000;
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORT_COUNT));

    private final BiConsumer<Integer, Broker.Builder> customizer;
    private final List<Integer> clusterPorts;
    private final Map<Integer, Broker> running = new ConcurrentHashMap<>();

    private TestCluster(int size, BiConsumer<Integer, Broker.Builder> customizer) {
        this.customizer = customizer;
        clusterPorts = Stream.generate(TestCluster::freePort).limit(size).toList();
    }

    public static TestCluster start(int size) {
        return start(size, (index, builder) -> {});
    }

    /** Starts the brokers and waits until they agree. The customizer has the last word on each, at every start. */
    public static TestCluster start(int size, BiConsumer<Integer, Broker.Builder> customizer) {
        TestCluster cluster = new TestCluster(size, customizer);
        try {
            cluster.restart(IntStream.range(0, size).toArray());
            return cluster;
        } catch (RuntimeException | Error e) {
            cluster.close();
            throw e;
        }
    }

    /** A free port that was not given before, and is below the range that the system gives to outgoing connections. */
    public static int freePort() {
        for (int tried = 0; tried < PORT_COUNT; tried++) {
            int port = FIRST_PORT + NEXT_PORT.getAndIncrement() % PORT_COUNT;
            if (isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("no free port");
    }

    public static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    public Broker get(int index) {
        return Objects.requireNonNull(running.get(index), "broker " + index + " is not running");
    }

    /** Those that are running, in order. */
    public List<Broker> brokers() {
        return List.copyOf(new TreeMap<>(running).values());
    }

    public int mqttPort(int index) {
        return get(index).port(Port.MQTT).orElseThrow();
    }

    public int websocketPort(int index) {
        return get(index).port(Port.WEBSOCKET).orElseThrow();
    }

    /** Drains and closes one broker. */
    public void stop(int index) {
        get(index).close();
        running.remove(index);
    }

    /** Starts stopped brokers under their old names and cluster ports, and waits until all agree. */
    public void restart(int... indexes) {
        // Members that all start at once take seconds longer to settle which is the oldest.
        int alone = running.isEmpty() ? 1 : 0;
        Arrays.stream(indexes).limit(alone).forEach(this::startOne);
        CompletableFuture.allOf(Arrays.stream(indexes)
                        .skip(alone)
                        .mapToObj(index ->
                                CompletableFuture.runAsync(() -> startOne(index), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        awaitReady();
    }

    /** Waits until the running brokers are ready in one view of just themselves, with one leader. */
    public void awaitReady() {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).untilAsserted(() -> {
            List<ClusterStatus> all = brokers().stream().map(Broker::cluster).toList();
            boolean agreed = all.stream()
                    .allMatch(status -> status.state() == ClusterStatus.State.READY
                            && status.brokers().size() == all.size()
                            && status.view() == all.get(0).view()
                            && status.leader() != null
                            && status.leader().equals(all.get(0).leader()));
            if (!agreed) {
                throw new AssertionError("the brokers do not agree: " + all);
            }
        });
    }

    @Override
    public void close() {
        new TreeMap<>(running).descendingKeySet().forEach(this::stop);
    }

    private void startOne(int index) {
        Broker.Builder builder = Broker.builder()
                .name(String.valueOf((char) ('a' + index)))
                .mqttPort(0)
                .websocketPort(0)
                .clusterPort(clusterPorts.get(index))
                .linkPort(0)
                .join(clusterPorts.stream().map(port -> "127.0.0.1:" + port).toArray(String[]::new))
                .set("cluster.bootstrap-size", Integer.toString(clusterPorts.size() / 2 + 1))
                .set("event-loops", "2")
                // A busy test machine must not look like a frozen broker.
                .set("cluster.lease", "10s")
                .set("cluster.eviction-timeout", "15s");
        customizer.accept(index, builder);
        running.put(index, builder.start());
    }
}
