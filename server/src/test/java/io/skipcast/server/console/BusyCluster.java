package io.skipcast.server.console;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import io.skipcast.server.testing.Embedded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Three brokers and a Kafka, with steady traffic on topics of Zipf sizes. Each has an admin port. */
final class BusyCluster implements AutoCloseable {
    private static final int LARGEST = 1_500;
    private static final int TOPICS = 60;
    private static final List<String> KINDS = List.of("scores/match-", "prices/fund-", "transit/line-", "chat/room-");
    private static final String ROUTES = """
            kafka:
              properties: {bootstrap.servers: "%s"}
              in: [{from: telemetry, to: "fleet/positions", start: earliest, echo: true}]
              out: [{from: "telemetry/#", to: telemetry}]
            """;

    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(1);
    private final LocalKafka kafka;
    private final TestCluster cluster;
    private final List<Embedded> nodes;

    BusyCluster(Path directory) throws IOException {
        kafka = new LocalKafka(directory.resolve("kafka")).start();
        kafka.createTopic("telemetry", 3);
        Path config = Files.writeString(directory.resolve("skipcast.yaml"), ROUTES.formatted(kafka.bootstrapServers()));
        cluster = TestCluster.start(
                3,
                (index, builder) -> builder.configFile(config)
                        .plugin(new KafkaBridge())
                        .meterRegistry(meters)
                        .set("placement.interval", "500ms")
                        .set("placement.hop-latency", "1ms")
                        .set("placement.subscriber-cost", "2us")
                        .set("limits.max-packet", "64KiB")
                        .set("limits.client-queue", "900KiB")
                        // A failover waits this out.
                        .set("cluster.lease", "4s"));
        nodes = cluster.brokers().stream()
                .map(broker ->
                        new Embedded(broker, meters, AdminServer.start(broker, meters, AdminOptions.loopback(0))))
                .toList();
        subscribe();
        traffic.scheduleWithFixedDelay(this::publish, 0, 50, TimeUnit.MILLISECONDS);
    }

    private static String topic(int rank) {
        return KINDS.get((rank - 1) % KINDS.size()) + rank;
    }

    Embedded node(String name) {
        return nodes.get(name.charAt(0) - 'a');
    }

    void stopTraffic() {
        traffic.shutdownNow();
    }

    /** Stops a broker with no drain, and no word to the others. */
    void crash(String name) {
        Inspection.of(node(name).broker()).fail(Thread.currentThread(), new Error("a crash on purpose"));
    }

    @Override
    public void close() {
        stopTraffic();
        nodes.forEach(node -> node.admin().close());
        cluster.close();
        kafka.close();
    }

    /** The largest topic sits on every broker, and each of the others on one. */
    private void subscribe() {
        List<CompletableFuture<?>> subscriptions = new ArrayList<>();
        for (int rank = 1; rank <= TOPICS; rank++) {
            for (int i = 0; i < LARGEST / rank; i++) {
                Broker broker = cluster.get((rank == 1 ? i : rank) % 3);
                subscriptions.add(
                        broker.subscribeAsync(topic(rank), message -> {}).toCompletableFuture());
            }
        }
        subscriptions.forEach(CompletableFuture::join);
        cluster.get(1).subscribe("scores/#", message -> {});
        cluster.get(2).subscribe("scores/+", message -> {});
    }

    /** Each round waits for its acknowledgements, so that a slow machine builds no backlog. */
    private void publish() {
        List<CompletableFuture<?>> round = new ArrayList<>();
        for (Broker broker : cluster.brokers()) {
            round.add(publish(broker, topic((int) Math.pow(TOPICS + 1, Math.sqrt(random.nextDouble())))));
            round.add(publish(broker, "telemetry/van-" + random.nextInt(9)));
        }
        if (random.nextInt(4) == 0) {
            round.add(publish(cluster.get(0), topic(1)));
        }
        round.forEach(CompletableFuture::join);
    }

    private static CompletableFuture<?> publish(Broker broker, String topic) {
        return broker.publish(topic, new byte[120], Qos.AT_LEAST_ONCE).toCompletableFuture();
    }
}
