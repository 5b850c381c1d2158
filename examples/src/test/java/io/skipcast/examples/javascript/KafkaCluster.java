package io.skipcast.examples.javascript;

import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Port;
import io.skipcast.broker.plugin.ClientListener;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.examples.testing.Jvm;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka and three brokers that take tokens. The brokers a and b run in this JVM, and c in its own, to be killed. */
final class KafkaCluster implements AutoCloseable {
    static final String SECRET = "a secret for tests, of more than 32 bytes";

    private static final List<String> TOPICS = List.of("scores", "ticks", "news-node", "news-chromium");

    final LocalKafka kafka;

    final Set<String> unsubscribedClients = ConcurrentHashMap.newKeySet();
    KafkaProducer<String, String> producer;

    private final Path directory;
    private final Map<String, Broker> embedded = new ConcurrentHashMap<>();
    private final Deque<AutoCloseable> cleanUps = new ArrayDeque<>();
    private final int seedPort = LoopbackPorts.next();
    private final int victimPort = LoopbackPorts.next();
    private Jvm victim;

    KafkaCluster(Path directory) {
        this.directory = directory;
        kafka = new LocalKafka(directory.resolve("kafka")).set("group.min.session.timeout.ms", "1000");
        cleanUps.push(kafka);
    }

    void start() throws IOException {
        Files.writeString(directory.resolve("secret"), SECRET);
        kafka.start();
        TOPICS.forEach(topic -> kafka.createTopic(topic, topic.equals("scores") ? 3 : 1));
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false"),
                new StringSerializer(),
                new StringSerializer());
        cleanUps.push(producer);
        startEmbedded("a", seedPort);
        startVictim();
        startEmbedded("b", 0);
        await().atMost(Duration.ofSeconds(90))
                .until(() -> embedded.values().stream()
                        .map(Broker::cluster)
                        .allMatch(status -> status.state() == ClusterStatus.State.READY
                                && status.brokers().size() == 3));
    }

    String url(String broker) {
        int port = broker.equals("c")
                ? victimPort
                : embedded.get(broker).port(Port.WEBSOCKET).orElseThrow();
        return "ws://127.0.0.1:" + port + "/mqtt";
    }

    void killVictim() {
        victim.close();
    }

    @Override
    public void close() throws Exception {
        while (!cleanUps.isEmpty()) {
            cleanUps.pop().close();
        }
    }

    private void startEmbedded(String name, int clusterPort) {
        Broker.Builder builder = Broker.builder().plugin(new KafkaBridge()).plugin(new ClientListener() {
            @Override
            public String name() {
                return "unsubscriptions";
            }

            @Override
            public void unsubscribed(Identity client, String filter) {
                unsubscribedClients.add(client.clientId());
            }
        });
        settings(name, clusterPort, 0).forEach(builder::set);
        embedded.put(name, builder.start());
        cleanUps.push(embedded.get(name));
    }

    private void startVictim() throws IOException {
        List<String> arguments = new ArrayList<>(List.of(Main.class.getName(), "serve", "--admin-port=0"));
        settings("c", 0, victimPort).forEach((key, value) -> arguments.addAll(List.of("--set", key + "=" + value)));
        victim = new Jvm(
                directory, Jvm.classPath(".").stream().map(Path::toAbsolutePath).toList(), Map.of(), arguments);
        cleanUps.push(victim);
    }

    private Map<String, String> settings(String name, int clusterPort, int websocketPort) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("name", name);
        settings.put("data-dir", directory.resolve(name).toString());
        settings.put("mqtt.port", "off");
        settings.put("websocket.port", Integer.toString(websocketPort));
        settings.put("event-loops", "1");
        settings.put("cluster.port", Integer.toString(clusterPort));
        settings.put("cluster.link-port", "0");
        settings.put("cluster.join", "127.0.0.1:" + seedPort);
        // Long enough for a busy machine, though the others wait this long after the crash.
        settings.put("cluster.lease", "6s");
        settings.put("cluster.eviction-timeout", "20s");
        settings.put("placement.interval", "200ms");
        settings.put("auth.jwt.secret-file", directory.resolve("secret").toString());
        settings.put("auth.jwt.acl-claim", "acl");
        settings.put("kafka.properties.bootstrap.servers", kafka.bootstrapServers());
        settings.put("kafka.properties.session.timeout.ms", "5000");
        settings.put("kafka.properties.heartbeat.interval.ms", "250");
        for (String topic : TOPICS) {
            String route = "kafka.in[" + TOPICS.indexOf(topic) + "].";
            settings.put(route + "from", topic);
            settings.put(route + "to", topic + "/${key}");
            settings.put(route + "qos", topic.equals("ticks") ? "0" : "1");
            settings.put(route + "start", "earliest");
            settings.put(route + "replay", "24h");
        }
        return settings;
    }
}
