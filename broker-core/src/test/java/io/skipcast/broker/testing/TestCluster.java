package io.skipcast.broker.testing;

import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Port;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Real brokers in this JVM, named a, b, c and so on, with MQTT and WebSocket on free loopback ports. */
public final class TestCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final BiConsumer<Integer, Broker.Builder> customizer;
    private final List<Integer> clusterPorts = new ArrayList<>();
    private final Map<Integer, Broker> running = new ConcurrentHashMap<>();

    private TestCluster(int size, BiConsumer<Integer, Broker.Builder> customizer) {
        this.customizer = customizer;
        while (clusterPorts.size() < size) {
            int port = freePort();
            if (!clusterPorts.contains(port)) {
                clusterPorts.add(port);
            }
        }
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

    /** A port that is free now, and below the range from which the system gives ports to outgoing connections. */
    public static int freePort() {
        IOException last = null;
        for (int attempt = 0; attempt < 100; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                last = e;
            }
        }
        throw new UncheckedIOException("no free port", last);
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
