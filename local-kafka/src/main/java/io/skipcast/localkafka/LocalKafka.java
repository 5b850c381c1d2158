package io.skipcast.localkafka;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka broker that is its own controller. After {@link #stop} it starts again on the same ports, with its data.
 *
 * <pre>{@code
 * try (LocalKafka kafka = new LocalKafka(directory).start()) {
 *     kafka.createTopic("scores", 6);
 *     connectTo(kafka.bootstrapServers());
 * }
 * }</pre>
 */
public final class LocalKafka implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String PLAINTEXT = "PLAINTEXT";
    private static final String CONTROLLER = "CONTROLLER";

    private final Path directory;
    private final Map<String, Integer> portByListener = new LinkedHashMap<>();
    private final Properties settings = new Properties();
    private @Nullable KafkaRaftServer server;

    /** Chooses the ports, and starts nothing. */
    public LocalKafka(Path directory) {
        this.directory = directory;
        listener(PLAINTEXT).listener(CONTROLLER);
        set("process.roles", "broker,controller");
        set("node.id", "1");
        set("controller.listener.names", CONTROLLER);
        set(
                "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL");
        set("controller.quorum.voters", "1@" + address(CONTROLLER));
        set("log.dirs", directory.resolve("logs").toString());
        set("auto.create.topics.enable", "false");
        set("offsets.topic.replication.factor", "1");
        set("offsets.topic.num.partitions", "1");
        set("transaction.state.log.replication.factor", "1");
        set("transaction.state.log.min.isr", "1");
        set("transaction.state.log.num.partitions", "1");
        set("group.initial.rebalance.delay.ms", "0");
        // What follows only makes it small, and quick to start and stop.
        set("log.cleaner.dedupe.buffer.size", "2097152");
        set("num.network.threads", "1");
        set("num.io.threads", "2");
        set("broker.heartbeat.interval.ms", "500");
    }

    /** Adds a listener with a security protocol such as {@code SASL_SSL}, from the next start. */
    public synchronized LocalKafka listener(String protocol) {
        portByListener.put(protocol, LoopbackPorts.next());
        return this;
    }

    /** Sets one of Kafka's broker settings, from the next start. */
    public synchronized LocalKafka set(String key, String value) {
        settings.setProperty(key, value);
        return this;
    }

    /** The address of the plain listener. It is known before the start. */
    public String bootstrapServers() {
        return address(PLAINTEXT);
    }

    /** The address of the listener with that protocol. */
    public synchronized String address(String protocol) {
        return HOST + ":" + Objects.requireNonNull(portByListener.get(protocol), "no listener for " + protocol);
    }

    /** Starts it unless it runs, and returns once it serves. */
    public synchronized LocalKafka start() {
        if (server == null) {
            set("listeners", listeners());
            format();
            server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
            server.startup();
        }
        return this;
    }

    /** Creates a topic, and waits until all its partitions serve. */
    public void createTopic(String name, int partitions) {
        try (Admin admin = admin()) {
            NewTopic topic = new NewTopic(name, partitions, (short) 1);
            admin.createTopics(List.of(topic))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            Map<TopicPartition, OffsetSpec> ends = new LinkedHashMap<>();
            for (int partition = 0; partition < partitions; partition++) {
                ends.put(new TopicPartition(name, partition), OffsetSpec.latest());
            }
            awaitPartitions(admin, ends);
        }
    }

    /** The controller answers before the broker has heard of the topic. Each try is a round trip, which paces them. */
    private static void awaitPartitions(Admin admin, Map<TopicPartition, OffsetSpec> ends) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (true) {
            try {
                admin.listOffsets(ends)
                        .all()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
                return;
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
            }
        }
    }

    /** A new admin client, which the caller closes. */
    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", bootstrapServers(), "enable.metrics.push", "false"));
    }

    /** Stops it if it runs, and keeps its data. */
    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /** Stops it. The directory is the caller's to delete. */
    @Override
    public void close() {
        stop();
    }

    private String listeners() {
        return portByListener.keySet().stream()
                .map(protocol -> protocol + "://" + address(protocol))
                .collect(Collectors.joining(","));
    }

    private void format() {
        if (Files.exists(directory.resolve("logs/meta.properties"))) {
            return;
        }
        Path file = directory.resolve("server.properties");
        try {
            Files.createDirectories(directory);
            try (OutputStream out = Files.newOutputStream(file)) {
                settings.store(out, null);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file, e);
        }
        String[] arguments = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        if (StorageTool.execute(arguments, new PrintStream(OutputStream.nullOutputStream())) != 0) {
            throw new IllegalStateException("Kafka could not format " + directory);
        }
    }
}
