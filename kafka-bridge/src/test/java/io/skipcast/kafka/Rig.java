package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.Subscription;
import io.skipcast.localkafka.LocalKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One test's topics, brokers and clients around the shared Kafka. It closes them all. */
final class Rig implements AutoCloseable {
    private static final AtomicInteger NAMES = new AtomicInteger();

    final LocalKafka kafka;
    final Path keyStore;
    final String groupId = unique("cluster");
    final MeterRegistry meters = new SimpleMeterRegistry();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    Rig(LocalKafka kafka, Path keyStore) {
        this.kafka = kafka;
        this.keyStore = keyStore;
        this.admin = own(kafka.admin());
        this.producer = producer(Map.of());
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
    }

    static String unique(String stem) {
        return stem + NAMES.incrementAndGet();
    }

    static byte[] utf8(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    static String header(ConsumerRecord<?, ?> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null ? null : text(header.value());
    }

    /** "0", "1" and so on. */
    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    /** Applies settings of the form {@code in[0].from=scores} to the kafka section. */
    static Broker.Builder withBridge(Broker.Builder builder, String... settings) {
        for (String setting : settings) {
            String[] keyAndValue = setting.split("=", 2);
            builder.set("kafka." + keyAndValue[0], keyAndValue[1]);
        }
        return builder.plugin(new KafkaBridge());
    }

    /** A value from the status of a broker's first route in that direction, by a path such as {@code records.stale}. */
    static Object status(Broker broker, String direction, String path) {
        Map<String, Object> details = broker.plugins().stream()
                .filter(plugin -> plugin.name().equals("kafka"))
                .findFirst()
                .orElseThrow()
                .details();
        Object value = ((List<?>) details.get(direction)).get(0);
        for (String step : path.split("\\.")) {
            value = value == null ? null : ((Map<?, ?>) value).get(step);
        }
        return value;
    }

    static List<Map<?, ?>> partitions(Broker broker) {
        return ((List<?>) status(broker, "in", "partitions"))
                .stream().<Map<?, ?>>map(Map.class::cast).toList();
    }

    <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    String topic(int partitions) {
        String name = unique("topic");
        kafka.createTopic(name, partitions);
        return name;
    }

    String compactedTopic() throws Exception {
        String name = topic(1);
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        admin.incrementalAlterConfigs(Map.of(
                        topic,
                        List.of(new AlterConfigOp(
                                new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        await().until(() -> admin.describeConfigs(List.of(topic))
                .all()
                .get()
                .get(topic)
                .get("cleanup.policy")
                .value()
                .equals("compact"));
        return name;
    }

    static void awaitState(Broker broker, String state) {
        await().untilAsserted(() -> assertThat(status(broker, "in", "state")).isEqualTo(state));
    }

    /** The retained messages, as {@code topic=payload}. */
    static List<String> retained(Broker broker) {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        try (Subscription unused = broker.subscribe("#", messages::add)) {
            broker.publish("end", new byte[0], Qos.AT_LEAST_ONCE);
            await().until(() ->
                    messages.stream().anyMatch(message -> message.topic().equals("end")));
        }
        return messages.stream()
                .filter(Message::retain)
                .map(message -> message.topic() + "=" + message.text())
                .toList();
    }

    /** A lone broker with the bridge, not yet started. */
    Broker.Builder builder(String... settings) {
        Broker.Builder builder = Broker.builder()
                .name(unique("broker"))
                .mqttPort(0)
                .meterRegistry(meters)
                .set("event-loops", "1")
                .set("kafka.properties.bootstrap.servers", kafka.bootstrapServers())
                .set("kafka.properties.group.id", groupId);
        return withBridge(builder, settings);
    }

    Broker start(String... settings) {
        return own(builder(settings).start());
    }

    Broker start(Plugin other, String... settings) {
        return own(builder(settings).plugin(other).start());
    }

    /** A stock MQTT 5 client. */
    Mqtt5AsyncClient connect(int port) {
        Mqtt5AsyncClient client =
                Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(port).buildAsync();
        client.connect().join();
        own(client::disconnect);
        return client;
    }

    Mqtt5AsyncClient connect(Broker broker) {
        return connect(broker.port(Port.MQTT).orElseThrow());
    }

    /** What a stock client gets from now on. */
    Queue<Mqtt5Publish> subscribe(Broker broker, String filter) {
        Queue<Mqtt5Publish> received = new ConcurrentLinkedQueue<>();
        connect(broker)
                .subscribeWith()
                .topicFilter(filter)
                .qos(MqttQos.AT_LEAST_ONCE)
                .callback(received::add)
                .send()
                .join();
        return received;
    }

    /** The payloads that came on a topic, in order. */
    static List<String> payloads(Collection<Mqtt5Publish> received, String topic) {
        return received.stream()
                .filter(publish -> publish.getTopic().toString().equals(topic))
                .map(publish -> text(publish.getPayloadAsBytes()))
                .toList();
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> properties = new HashMap<>(clientProperties());
        properties.putAll(more);
        return own(new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    void send(ProducerRecord<byte[], byte[]> record) throws Exception {
        producer.send(record).get();
    }

    void send(String topic, String key, String value) throws Exception {
        send(new ProducerRecord<>(topic, utf8(key), utf8(value)));
    }

    /** Writes the numbers from one to before another to each of the first partitions. */
    void sendNumbers(String topic, int partitions, int from, int to) throws Exception {
        List<Future<?>> sent = new ArrayList<>();
        for (int number = from; number < to; number++) {
            for (int partition = 0; partition < partitions; partition++) {
                sent.add(producer.send(new ProducerRecord<>(topic, partition, null, utf8(Integer.toString(number)))));
            }
        }
        for (Future<?> each : sent) {
            each.get();
        }
    }

    /** All that a topic of one partition holds now. */
    List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (var consumer =
                new KafkaConsumer<>(clientProperties(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
        }
        return records;
    }

    /** The offsets that the route with that name has committed, in the order of the partitions. */
    List<Long> committed(String route) throws Exception {
        return admin
                .listConsumerGroupOffsets(groupId + "." + route)
                .partitionsToOffsetAndMetadata()
                .get()
                .entrySet()
                .stream()
                .sorted(Comparator.comparingInt(entry -> entry.getKey().partition()))
                .map(entry -> entry.getValue().offset())
                .toList();
    }

    void awaitCommitted(String route, int partitions, long offset) {
        await().untilAsserted(() -> assertThat(committed(route)).isEqualTo(Collections.nCopies(partitions, offset)));
    }

    @Override
    public void close() throws Exception {
        kafka.start();
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    private Map<String, Object> clientProperties() {
        return Map.of(
                "bootstrap.servers",
                kafka.bootstrapServers(),
                "enable.metrics.push",
                "false",
                "fetch.max.wait.ms",
                "20");
    }
}
