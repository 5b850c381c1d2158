package io.skipcast.broker.internal.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One broker's meters. Each carries the broker's name, so that several brokers can share the host's registry. */
public final class Metrics implements AutoCloseable {
    private final CompositeMeterRegistry registry = new CompositeMeterRegistry();
    private final Map<String, LongSupplier> readings = new ConcurrentHashMap<>();

    public Metrics(String brokerName, @Nullable MeterRegistry host, Stats stats) {
        registry.config().commonTags("broker", brokerName);
        registry.add(host == null ? new SimpleMeterRegistry() : host);
        for (Count count : Count.values()) {
            String name = lowerCase(count).replace('_', '.');
            FunctionCounter.builder("skipcast." + name, stats, all -> all.get(count))
                    .description(count.help())
                    .register(registry);
            readings.put(name, () -> stats.get(count));
        }
        for (Drop reason : Drop.values()) {
            FunctionCounter.builder("skipcast.messages.dropped", stats, all -> all.get(reason))
                    .description("Messages that a subscriber did not get")
                    .tag("reason", lowerCase(reason))
                    .register(registry);
            readings.put("messages.dropped." + lowerCase(reason).replace('_', '-'), () -> stats.get(reason));
        }
        for (Denial reason : Denial.values()) {
            FunctionCounter.builder("skipcast.connections.denied", stats, all -> all.get(reason))
                    .description("Clients that were not let in")
                    .tag("reason", lowerCase(reason))
                    .register(registry);
        }
        readings.put(
                "connections.denied",
                () -> Stream.of(Denial.values()).mapToLong(stats::get).sum());
    }

    public MeterRegistry registry() {
        return registry;
    }

    /** Adds {@code skipcast.NAME}, which any thread may read. */
    public void gauge(String name, String description, LongSupplier value) {
        Gauge.builder("skipcast." + name, value::getAsLong)
                .description(description)
                .register(registry);
        readings.put(name, value);
    }

    /** Adds one value of {@code skipcast.limit}. It never changes, so it stays out of {@code $SYS}. */
    public void limit(String setting, Number value) {
        Gauge.builder("skipcast.limit", () -> value)
                .description("The limit in force for a setting, as a count, in bytes or in seconds")
                .tag("setting", setting)
                .register(registry);
    }

    /** Adds the gauges that a node's status gives. */
    public void gauges(StatusBoard board, boolean clustered) {
        gauge("ready", "1 while the broker routes", () -> board.cluster().state() == ClusterStatus.State.READY ? 1 : 0);
        gauge("leader", "1 on the leader", () -> board.cluster().leading() ? 1 : 0);
        gauge(
                "cluster.brokers",
                "Members of the view",
                () -> board.node().members().size());
        gauge("cluster.view", "The number of the view", () -> board.node().view());
        gauge(
                "overlay.keys",
                "This broker's keys in the Skip Graph",
                () -> board.node().overlayKeys());
        gauge(
                "overlay.links",
                "Links from this broker's keys in the Skip Graph to other brokers",
                () -> board.node().overlayLinks());
        gauge("sessions", "Sessions that this broker owns", () -> board.node().sessions());
        gauge(
                "subscriptions",
                "Subscriptions of the sessions that this broker owns",
                () -> board.node().subscriptions());
        gauge(
                "retained.messages",
                "Retained messages on this broker",
                () -> board.node().retainedMessages());
        gauge(
                "stored.bytes",
                "What this broker's shards and standby copies take",
                () -> board.node().storedBytes());
        gauge(
                "stored.capacity.bytes",
                "What the shards and standby copies may take: their limit, or less if the disk has less to spare",
                () -> board.node().capacityBytes());
        gauge(
                "unreplicated",
                "1 while a broker of a cluster owns state that has no second copy",
                () -> clustered && lacksSecondCopy(board.cluster()) ? 1 : 0);
    }

    /** The broker's own counters and gauges, by name less the prefix. */
    Map<String, LongSupplier> readings() {
        return readings;
    }

    /** Takes the meters out of the host's registry. Closing the composite would close that too. */
    @Override
    public void close() {
        registry.clear();
    }

    private static boolean lacksSecondCopy(ClusterStatus cluster) {
        return cluster.brokers().stream()
                .anyMatch(broker -> broker.name().equals(cluster.self()) && !broker.replicated());
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
