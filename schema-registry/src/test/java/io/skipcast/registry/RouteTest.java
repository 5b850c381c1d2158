package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a real Kafka to a stock MQTT client. */
class RouteTest {
    private static final Sample KEY = Sample.named("avro-string");

    @AutoClose
    private static LocalKafka kafka;

    @AutoClose
    private static KafkaProducer<byte[], byte[]> producer;

    @AutoClose
    private StubRegistry registry;

    @AutoClose
    private Broker broker;

    @AutoClose("disconnect")
    private Mqtt5AsyncClient client;

    private final Queue<Mqtt5Publish> received = new ConcurrentLinkedQueue<>();

    @BeforeAll
    static void startKafka(@TempDir Path directory) {
        kafka = new LocalKafka(directory).start();
        producer = new KafkaProducer<>(properties(), new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Test
    void aRouteWaitsForTheRegistryAndDeadLettersOnlyWhatIsBad() throws Exception {
        start("orders", "users/${json.userId}/${key}", false);
        registry.fault = new StubRegistry.Answer(503, "{}");
        Sample unknown = new Sample(Sample.hex("00 000003e7 00"), null);
        Sample cutShort = Sample.named("avro").withBody("04");
        send("orders", KEY, Sample.named("avro"));
        send("orders", KEY, unknown);
        send("orders", KEY, Sample.named("avro-header"));
        send("orders", KEY, cutShort);
        send("orders", KEY, Sample.named("protobuf-header-empty"));
        send("orders", KEY, Sample.named("json"));

        LookupTest.await().untilAsserted(() -> {
            assertThat(status().get("state")).isEqualTo("blocked");
            assertThat((String) status().get("cause"))
                    .contains(
                            "orders-0 waits at offset 0", "the Schema Registry at " + registry.url() + " answers 503");
        });
        assertThat(received).isEmpty();

        registry.fault = null;
        awaitReceived(
                "users/u1/k%2F1 {\"userId\":\"u1\",\"note\":\"ring twice\"}",
                "users/u3/k%2F1 {\"userId\":\"u3\",\"note\":null}", "users/u5/k%2F1 {\"userId\":\"u5\",\"total\":1.5}");
        assertThat(received.element().getContentType().map(Object::toString)).hasValue("application/json");
        List<ConsumerRecord<byte[], byte[]>> letters = read("orders-dead", 3);
        assertThat(letters).map(ConsumerRecord::value).containsExactly(unknown.data(), cutShort.data(), new byte[0]);
        assertThat(letters)
                .map(letter -> header(letter, "reason") + ": " + header(letter, "detail"))
                .containsExactly(
                        "undecodable: its value cannot be decoded: the Schema Registry has no schema 999",
                        "undecodable: its value cannot be decoded: it does not match schema 1",
                        "missing-field: it has no value for ${json.userId}");
        LookupTest.await().until(() -> status().get("state").equals("running"));
    }

    @Test
    void aTombstoneClearsWhatItsDecodedKeySet() throws Exception {
        start("carts", "users/${json.userId}/${key.id}", true);
        Sample key = Sample.named("avro-key");
        send("carts", key, Sample.named("avro-evolved"));
        send("carts", key.withBody("10"), Sample.named("avro-evolved"));
        send("carts", key, new Sample(null, null));

        String cart = "{\"count\":3,\"userId\":\"u2\"}";
        awaitReceived("users/u2/7 " + cart, "users/u2/8 " + cart, "users/u2/7 ");
    }

    private void start(String topic, String to, boolean retain) throws IOException {
        kafka.createTopic(topic, 1);
        kafka.createTopic(topic + "-dead", 1);
        registry = new StubRegistry();
        broker = Broker.builder()
                .mqttPort(0)
                .set("event-loops", "1")
                .plugin(new KafkaBridge())
                .set("kafka.properties.bootstrap.servers", kafka.bootstrapServers())
                .set("kafka.schema-registry.url", registry.url())
                .set("kafka.in[0].from", topic)
                .set("kafka.in[0].to", to)
                .set("kafka.in[0].start", "earliest")
                .set("kafka.in[0].retain", Boolean.toString(retain))
                .set("kafka.in[0].dead-letter", topic + "-dead")
                .set("kafka.in[0].key-format", "registry")
                .set("kafka.in[0].value-format", "registry")
                .start();
        client = Mqtt5Client.builder()
                .serverHost("127.0.0.1")
                .serverPort(broker.port(Port.MQTT).orElseThrow())
                .buildAsync();
        client.connect().join();
        client.subscribeWith()
                .topicFilter("users/#")
                .callback(received::add)
                .send()
                .join();
    }

    private Map<?, ?> status() {
        return (Map<?, ?>) ((List<?>) broker.plugins().get(0).details().get("in")).get(0);
    }

    private void awaitReceived(String... messages) {
        LookupTest.await()
                .untilAsserted(() -> assertThat(received)
                        .map(publish -> publish.getTopic() + " " + new String(publish.getPayloadAsBytes(), UTF_8))
                        .containsExactly(messages));
    }

    private static void send(String topic, Sample key, Sample value) throws Exception {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key.data(), value.data());
        if (value.header() != null) {
            record.headers().add("__value_schema_id", value.header());
        }
        producer.send(record).get();
    }

    private static List<ConsumerRecord<byte[], byte[]>> read(String topic, int count) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (var consumer =
                new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.seekToBeginning(List.of());
            LookupTest.await().pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() >= count;
            });
        }
        return records;
    }

    private static String header(ConsumerRecord<?, ?> letter, String name) {
        return new String(
                letter.headers().lastHeader("skipcast.dead-letter." + name).value(), UTF_8);
    }

    private static Map<String, Object> properties() {
        return Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false");
    }
}
