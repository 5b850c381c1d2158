package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.header;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.text;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedKafka.class)
class OutRouteTest {
    /** Throws an Error on the thread that the topic's name gives. */
    public static final class Failing implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            if (record.topic().startsWith("writer")) {
                throw new InternalError("on purpose");
            }
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata written, Exception failure) {
            throw new InternalError("on purpose");
        }

        @Override
        public void close() {}

        @Override
        public void configure(Map<String, ?> configs) {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"writer", "network"})
    void anErrorOnAThreadThatWritesStopsTheBroker(String thread, Rig rig) {
        String topic = Rig.unique(thread);
        rig.kafka.createTopic(topic, 1);
        Broker broker = rig.start(
                "out[0].from=a",
                "out[0].to=" + topic,
                "out[0].key=k",
                "producer.interceptor.classes=" + Failing.class.getName());

        broker.publish("a", new byte[1], Qos.AT_LEAST_ONCE);

        assertThat(broker.whenClosed()).failsWithin(Duration.ofSeconds(60));
        assertThat(broker.cluster().waitingFor()).contains("on purpose");
    }

    @Test
    void writesPresenceEvents(Rig rig) {
        String topic = rig.topic(1);
        Broker broker =
                rig.start("out[0].from=$SYS/brokers/+/clients/#", "out[0].to=" + topic, "out[0].key=${json.clientid}");
        String id = "phone";
        Mqtt5Client.builder()
                .identifier(id)
                .serverHost("127.0.0.1")
                .serverPort(broker.port(Port.MQTT).orElseThrow())
                .buildBlocking()
                .connect();

        broker.close();

        Rig.await().until(() -> rig.read(topic).size() == 2);
        List<ConsumerRecord<byte[], byte[]>> events = rig.read(topic);
        assertThat(events).map(event -> Rig.text(event.key())).containsOnly(id);
        assertThat(Rig.text(events.get(0).value())).contains("\"ts\":").doesNotContain("reason");
        assertThat(Rig.text(events.get(1).value())).contains("\"reason\":\"shutting_down\"");
    }

    @Test
    void writesWithKeyAndHeadersBeforeItAcknowledges(Rig rig) {
        String topic = rig.topic(1);
        String other = rig.topic(1);
        Broker broker = rig.start(
                "out[0].from=car/+/speed",
                "out[0].to=" + topic,
                "out[0].key=${level.2}-${json.trip}",
                "out[0].headers.sender=${client} at ${qos}",
                "out[0].headers.unit=${property.u}",
                "out[1].from=bus/#",
                "out[1].to=" + other,
                // An acknowledgement that did not wait for Kafka would come long before the record.
                "producer.linger.ms=300");
        Mqtt5AsyncClient client = rig.connect(broker);
        String id = client.getConfig().getClientIdentifier().orElseThrow().toString();
        for (MqttQos qos : List.of(MqttQos.AT_LEAST_ONCE, MqttQos.EXACTLY_ONCE)) {
            client.publishWith()
                    .topic("car/7/speed")
                    .payload(utf8("{\"trip\": \"a\"}"))
                    .qos(qos)
                    .userProperties()
                    .add("colour", "red")
                    .add("sender", "forged")
                    .add("mqtt.topic", "forged")
                    .add("skipcast.origin", "forged")
                    .applyUserProperties()
                    .send()
                    .join();
            assertThat(rig.read(topic)).hasSize(qos.getCode());
        }
        broker.publish(Message.builder("bus/9")
                        .qos(Qos.AT_LEAST_ONCE)
                        .retain(true)
                        .build())
                .toCompletableFuture()
                .join();

        ConsumerRecord<byte[], byte[]> record = rig.read(topic).get(1);
        assertThat(text(record.key())).isEqualTo("7-a");
        assertThat(text(record.value())).isEqualTo("{\"trip\": \"a\"}");
        assertThat(record.headers())
                .map(header -> header.key() + "=" + text(header.value()))
                .containsExactly(
                        "colour=red",
                        "mqtt.topic=car/7/speed",
                        "sender=" + id + " at 2",
                        "skipcast.origin=" + rig.groupId);
        assertThat(rig.read(other)).singleElement().satisfies(tombstone -> {
            assertThat(text(tombstone.key())).isEqualTo("bus/9");
            assertThat(tombstone.value()).isNull();
        });
    }

    @Test
    void keepsOrderAtQosZeroAndFlushesOnClosing(Rig rig) {
        String topic = rig.topic(1);
        Broker broker = rig.start("out.from=#", "out.to=" + topic);
        numbers(3000).forEach(number -> broker.publish("t", utf8(number), Qos.AT_MOST_ONCE));
        broker.close();

        assertThat(rig.read(topic)).map(record -> text(record.value())).isEqualTo(numbers(3000));
    }

    @Test
    void refusesThePublisherWhenKafkaRefusesTheRecord(Rig rig) {
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("out.from=#", "out.to=" + topic)
                .set("limits.max-packet", "4MiB")
                .start());
        Mqtt5AsyncClient client = rig.connect(broker);

        assertThatThrownBy(client.publishWith()
                        .topic("t")
                        .payload(new byte[2 << 20])
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .send()::join)
                .hasMessageContaining("PUBACK");
        client.publishWith()
                .topic("t")
                .payload(utf8("small"))
                .qos(MqttQos.AT_LEAST_ONCE)
                .send()
                .join();
        assertThat(rig.read(topic)).map(record -> text(record.value())).containsExactly("small");
        assertThat(status(broker, "out", "rejected.too-large")).isEqualTo(1L);
    }

    @ParameterizedTest
    @CsvSource({"3, 1", "3, 2", "5, 1", "5, 2"})
    void whatKafkaRefusesForGoodIsAnsweredOnceAndDeadLettered(int version, int qos, Rig rig) {
        String topic = rig.topic(1);
        String dead = rig.topic(1);
        Broker broker = rig.start("out.from=#", "out.to=" + topic, "out.dead-letter=" + dead);
        byte[] tooLarge = new byte[1_048_516];
        MqttQos level = MqttQos.fromCode(qos);

        if (version == 3) {
            Mqtt3AsyncClient client = Mqtt3Client.builder()
                    .serverHost("127.0.0.1")
                    .serverPort(broker.port(Port.MQTT).orElseThrow())
                    .buildAsync();
            client.connect().join();
            rig.own(client::disconnect);
            Stream.of(tooLarge, utf8("small"))
                    .forEach(payload -> client.publishWith()
                            .topic("t")
                            .payload(payload)
                            .qos(level)
                            .send()
                            .join());
        } else {
            Mqtt5AsyncClient client = rig.connect(broker);
            assertThatThrownBy(client.publishWith()
                            .topic("t")
                            .payload(tooLarge)
                            .qos(level)
                            .send()::join)
                    .hasMessageContaining(qos == 1 ? "PUBACK" : "PUBREC");
            client.publishWith()
                    .topic("t")
                    .payload(utf8("small"))
                    .qos(level)
                    .send()
                    .join();
        }

        assertThat(rig.read(topic)).map(record -> text(record.value())).containsExactly("small");
        assertThat(rig.read(dead))
                .map(letter -> Rig.header(letter, "skipcast.dead-letter.reason"))
                .containsExactly("too-large");
        assertThat(status(broker, "out", "records.dead-lettered")).isEqualTo(1L);
    }

    @Test
    void messagesWithNoKeyCostACompactedTopicNoOthers(Rig rig) throws Exception {
        String topic = rig.compactedTopic();
        Broker broker = rig.start("out.from=#", "out.to=" + topic, "out.key=${level.2}");

        List<CompletableFuture<Boolean>> taken = IntStream.range(0, 1_010)
                .mapToObj(i -> broker.publish(i % 101 == 50 ? "keyless" : "key/" + i, utf8("v"), Qos.AT_LEAST_ONCE)
                        .handle((done, failure) -> failure == null)
                        .toCompletableFuture())
                .toList();

        assertThat(taken)
                .map(CompletableFuture::join)
                .filteredOn(written -> !written)
                .hasSize(10);
        assertThat(rig.read(topic)).hasSize(1_000);
        assertThat(status(broker, "out", "rejected.invalid")).isEqualTo(10L);
    }

    @Test
    void routesOverTheSameTopicsFormNoLoopFromEitherEnd(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Valve echoes = Valve.watching();
        Broker broker = rig.start(
                echoes,
                "in[0].from=" + topic,
                "in[0].to=chat/${key}",
                "in[1].from=" + topic,
                "in[1].to=chat/echo",
                "in[1].name=echo",
                "in[1].echo=true",
                "out.from=chat/#",
                "out.to=" + topic,
                "out.key=${level.2}");
        Queue<Mqtt5Publish> received = rig.subscribe(broker, "chat/room");

        rig.connect(broker)
                .publishWith()
                .topic("chat/room")
                .payload(utf8("from MQTT"))
                .qos(MqttQos.AT_LEAST_ONCE)
                .send()
                .join();
        rig.send(topic, "room", "from Kafka");
        var foreign = new ProducerRecord<>(topic, utf8("room"), utf8("from afar"));
        foreign.headers().add("skipcast.origin", utf8("another-cluster"));
        rig.send(foreign);

        // A commit follows the publish, which follows any write back to Kafka.
        rig.awaitCommitted(topic, 1, 3);
        rig.awaitCommitted("echo", 1, 3);
        List<String> once = List.of("from MQTT", "from Kafka", "from afar");
        assertThat(rig.read(topic)).map(record -> text(record.value())).isEqualTo(once);
        await().untilAsserted(
                        () -> assertThat(Rig.payloads(received, "chat/room")).isEqualTo(once));
        assertThat(echoes.passedOn("chat/echo")).isEqualTo(once);
        assertThat(header(rig.read(topic).get(0), "skipcast.origin")).isEqualTo(rig.groupId);
        assertThat(status(broker, "in", "records.own")).isEqualTo(1L);
        assertThat(status(broker, "out", "records.own")).isEqualTo(5L);
    }
}
