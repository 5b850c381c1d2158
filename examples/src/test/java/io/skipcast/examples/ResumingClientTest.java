package io.skipcast.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.client.Acknowledgement;
import io.skipcast.client.ClientListener;
import io.skipcast.client.CursorStore;
import io.skipcast.client.From;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import io.skipcast.client.SubscribeOptions;
import io.skipcast.examples.testing.Jvm;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.Main;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The SDK's subscriptions with cursors, against a broker and a real Kafka. */
class ResumingClientTest {
    @TempDir
    private static Path directory;

    private static LocalKafka kafka;
    private static KafkaProducer<String, String> producer;

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final ClientListener gapListener = new ClientListener() {
        @Override
        public void onGap(String filter, String reason) {
            heard.add("gap in " + filter + ": " + reason);
        }
    };

    private List<String> due;

    @BeforeAll
    static void startKafka() {
        kafka = new LocalKafka(directory.resolve("kafka")).start();
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false"),
                new StringSerializer(),
                new StringSerializer());
    }

    @AfterAll
    static void stopKafka() {
        producer.close();
        kafka.close();
    }

    @Test
    void itResumesThroughBrokenConnectionsAndALostSession() {
        kafka.createTopic("broken", 1);
        int port = LoopbackPorts.next();
        write("broken", 0, 3_000);
        Broker first = start("broken", port);
        try (first;
                SkipcastClient client = SkipcastClient.builder("127.0.0.1:" + port)
                        .clientId("resuming")
                        .reconnectDelay(Duration.ofMillis(10), Duration.ofMillis(100))
                        .listener(gapListener)
                        .connect()) {
            client.subscribe("orders/#", new SubscribeOptions().from(From.earliest()), message -> {
                heard.add(message.text());
                if (heard.size() % 700 == 0) {
                    first.disconnect("resuming");
                }
            });
            assertThatIllegalStateException()
                    .isThrownBy(() -> client.subscribe("+/7", Qos.AT_MOST_ONCE, message -> {}));
            assertThatThrownBy(() -> client.subscribe("chat", new SubscribeOptions().from(From.now()), message -> {}))
                    .hasMessageContaining("no route with replay");
            awaitHeard(numbers(0, 3_000));

            first.close();
            write("broken", 3_000, 3_100);
            try (Broker second = start("broken", port)) {
                write("broken", 3_100, 3_200);
                awaitHeard(numbers(0, 3_200));
            }
        }
    }

    @Test
    void itKeepsTheCursorOfWhatIsHandledAcrossRunsAndTellsOfAGap() throws Exception {
        kafka.createTopic("kept", 1);
        Path file = directory.resolve("orders.cursor");
        write("kept", 0, 10);
        try (Broker broker = start("kept", 0);
                Admin admin = kafka.admin()) {
            String address = "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
            run(address, file, numbers(0, 10));
            write("kept", 10, 20);

            List<Acknowledgement> open = new CopyOnWriteArrayList<>();
            try (SkipcastClient client = SkipcastClient.builder(address)
                    .timeout(Duration.ofSeconds(3))
                    .connect()) {
                String before = Files.readString(file);
                client.subscribe(
                        "orders/#",
                        new SubscribeOptions().from(From.now().keptIn(CursorStore.file(file))),
                        message -> open.add(message.acknowledgeLater()));
                await().until(() -> open.size() == 10);
                IntStream.of(9, 8, 7, 0).forEach(index -> open.get(index).acknowledge());
                await().until(() -> !Files.readString(file).equals(before));
                Files.copy(file, directory.resolve("crashed.cursor"));
                open.forEach(Acknowledgement::acknowledge);
            }
            run(address, directory.resolve("crashed.cursor"), numbers(11, 20));

            write("kept", 20, 30);
            admin.deleteRecords(Map.of(new TopicPartition("kept", 0), RecordsToDelete.beforeOffset(25)))
                    .all()
                    .get();
            run(
                    address,
                    file,
                    List.of("gap in orders/#: records after the cursor have been deleted from the route kept"));
            write("kept", 30, 31);
            run(address, file, List.of("30"));

            JsonObject first = new JsonObject(sub(broker, "earliest"));
            assertThat(first.getString("payload")).isEqualTo("25");
            assertThat(new JsonObject(sub(broker, first.getString("cursor"))).getString("payload"))
                    .isEqualTo("26");
        }
    }

    private void run(String address, Path file, List<String> expected) {
        heard.clear();
        due = expected;
        try (SkipcastClient client = SkipcastClient.builder(address)
                .subscribe(
                        "orders/#",
                        new SubscribeOptions()
                                .from(From.last(Duration.ofMinutes(10)).keptIn(CursorStore.file(file))),
                        message -> show(message.text()))
                .listener(gapListener)
                .connect()) {
            awaitShutdown();
        }
    }

    private void show(String text) {
        heard.add(text);
    }

    /** The first line that {@code skipcast sub} prints. */
    private static String sub(Broker broker, String from) throws IOException {
        String port = Integer.toString(broker.port(Port.MQTT).orElseThrow());
        List<String> command =
                List.of(Main.class.getName(), "sub", "-p", port, "-t", "orders/#", "--from", from, "--json");
        try (Jvm program = new Jvm(directory, Jvm.classPath(""), Map.of(), command)) {
            return program.awaitLine("(\\{.*})");
        }
    }

    private void awaitShutdown() {
        awaitHeard(due);
    }

    private void awaitHeard(List<String> expected) {
        await().atMost(Duration.ofSeconds(60)).until(() -> heard.size() >= expected.size());
        assertThat(heard).isEqualTo(expected);
    }

    private static Broker start(String topic, int port) {
        return Broker.builder()
                .plugin(new KafkaBridge())
                .mqttPort(port)
                .set("event-loops", "1")
                .set("kafka.properties.bootstrap.servers", kafka.bootstrapServers())
                .set("kafka.in.from", topic)
                .set("kafka.in.to", "orders/${key}")
                .set("kafka.in.replay", "1h")
                .start();
    }

    private static void write(String topic, int from, int to) {
        numbers(from, to).forEach(number -> producer.send(new ProducerRecord<>(topic, "7", number)));
        producer.flush();
    }

    private static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }
}
