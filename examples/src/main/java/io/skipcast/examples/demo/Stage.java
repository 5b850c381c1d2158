package io.skipcast.examples.demo;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Port;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Kafka, the brokers, the console and the scoreboard, on free loopback ports and in a temporary directory. */
final class Stage implements AutoCloseable {
    static final List<String> BROKERS = List.of("a", "b", "c");
    static final String KAFKA_TOPIC = "scores";
    static final String HOP_LATENCY = "1ms";
    static final String SUBSCRIBER_COST = "18us";

    private static final String HOST = "127.0.0.1";
    /** The oldest broker leads, and will be stopped, so the story is seen from the youngest. */
    private static final String WITNESS = "c";

    private final Deque<AutoCloseable> cleanUps = new ArrayDeque<>();
    private final Map<String, Broker> running = new ConcurrentSkipListMap<>();
    private final Map<String, String> nameByAddress = new ConcurrentHashMap<>();
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Path directory;
    private final LocalKafka kafka;

    Stage() {
        try {
            directory = Files.createTempDirectory("skipcast-demo-");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make a temporary directory: " + e.getMessage(), e);
        }
        cleanUps.push(this::deleteDirectory);
        kafka = new LocalKafka(directory.resolve("kafka"));
        cleanUps.push(kafka);
    }

    void startKafka() {
        kafka.set("broker.session.timeout.ms", "60000").start().createTopic(KAFKA_TOPIC, 6);
    }

    String kafkaAddress() {
        return kafka.bootstrapServers();
    }

    void startBrokers(Pace pace) {
        int seedPort = LoopbackPorts.next();
        for (String name : BROKERS) {
            Broker.Builder builder =
                    configure(name).join(HOST + ":" + seedPort).clusterPort(running.isEmpty() ? seedPort : 0);
            Broker broker = (name.equals(WITNESS) ? builder.meterRegistry(meters) : builder).start();
            cleanUps.push(broker);
            running.put(name, broker);
            nameByAddress.put(HOST + ":" + broker.port(Port.MQTT).orElseThrow(), name);
            pace.require("broker " + name + " to join", this::agreed);
        }
    }

    URI startConsole() {
        AdminServer admin = AdminServer.start(witness(), meters, AdminOptions.loopback(0));
        cleanUps.push(admin);
        return admin.url();
    }

    String startScoreboard() {
        Scoreboard scoreboard = new Scoreboard(witness().port(Port.WEBSOCKET).orElseThrow());
        cleanUps.push(scoreboard);
        return scoreboard.url();
    }

    /** A broker that stays up. */
    Broker witness() {
        return Objects.requireNonNull(running.get(WITNESS));
    }

    String[] mqttAddresses() {
        return nameByAddress.keySet().stream()
                .sorted(Comparator.comparing(this::nameAt))
                .toArray(String[]::new);
    }

    String nameAt(String mqttAddress) {
        return nameByAddress.getOrDefault(mqttAddress, mqttAddress);
    }

    boolean isRunning(String name) {
        return running.containsKey(name);
    }

    /** Whether the running brokers are ready, know of no others, and follow the same one of them. */
    boolean agreed() {
        List<ClusterStatus> all = running.values().stream().map(Broker::cluster).toList();
        String leader = all.get(0).leader();
        return leader != null
                && isRunning(leader)
                && all.stream()
                        .allMatch(status -> status.state() == ClusterStatus.State.READY
                                && status.brokers().size() == all.size()
                                && leader.equals(status.leader()));
    }

    void stop(String name) {
        Objects.requireNonNull(running.get(name), name).close();
        running.remove(name);
    }

    /** Each step is tried, whatever became of the others. */
    @Override
    public void close() {
        while (!cleanUps.isEmpty()) {
            try {
                cleanUps.pop().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Stage.class).error("Cannot clean up", e);
            }
        }
    }

    /** The route from Kafka's scores to their topics. */
    static Broker.Builder withScores(Broker.Builder builder, String kafkaAddress) {
        return builder.plugin(new KafkaBridge())
                .set("kafka.properties.bootstrap.servers", kafkaAddress)
                // The name gives it a consumer group of its own, so that other brokers can read this Kafka too.
                .set("kafka.in[0].name", "demo")
                .set("kafka.in[0].from", KAFKA_TOPIC)
                .set("kafka.in[0].to", "scores/${key}")
                .set("kafka.in[0].qos", "1")
                .set("kafka.in[0].start", "earliest")
                .set("kafka.in[0].replay", "24h");
    }

    private Broker.Builder configure(String name) {
        return withScores(Broker.builder(), kafkaAddress())
                .name(name)
                .dataDir(directory.resolve(name))
                .mqttPort(0)
                .websocketPort(0)
                .linkPort(0)
                .set("placement.hop-latency", HOP_LATENCY)
                .set("placement.subscriber-cost", SUBSCRIBER_COST)
                .set("placement.interval", "500ms")
                // The others take over a stopped broker's partitions at their next heartbeat.
                .set("kafka.properties.heartbeat.interval.ms", "250")
                // Everything shares one JVM, and a busy laptop must not look like a frozen broker.
                .set("event-loops", "1")
                .set("kafka.properties.session.timeout.ms", "45000")
                .set("cluster.lease", "20s")
                .set("cluster.eviction-timeout", "30s");
    }

    private void deleteDirectory() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
