package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.payloads;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedKafka.class)
class InRouteTest {
    @Test
    void deliversARecordWithItsPlaceAndOnlyTheHeadersThatAreNamed(Rig rig) throws Exception {
        String topic = rig.topic(2);
        Broker broker = rig.start(
                "in.from=" + topic,
                "in.to=${header.sport}/${json.league.id}/${key}",
                "in.expiry=1h",
                "in.headers=sport,trace");
        Queue<Mqtt5Publish> received = rig.subscribe(broker, "#");
        var record = new ProducerRecord<>(topic, 1, utf8("42"), utf8("{\"league\": {\"id\": 7}}"));
        record.headers()
                .add("sport", utf8("polo"))
                .add("authorization", utf8("secret"))
                .add("trace", new byte[] {0, '\n', -1});
        rig.send(record);

        await().until(() -> !received.isEmpty());
        Mqtt5Publish publish = received.remove();
        assertThat(publish.getTopic()).hasToString("polo/7/42");
        assertThat(publish.getPayloadAsBytes()).isEqualTo(record.value());
        assertThat(publish.getQos()).isEqualTo(MqttQos.AT_LEAST_ONCE);
        assertThat(publish.getMessageExpiryInterval().orElseThrow()).isBetween(3500L, 3600L);
        assertThat(publish.getUserProperties().asList())
                .map(property -> property.getName() + "=" + property.getValue())
                .containsExactly(
                        "kafka.topic=" + topic, "kafka.partition=1", "kafka.offset=0", "sport=polo", "trace=%00%0A%FF");
    }

    @Test
    void aPatternFindsALaterTopicAndMissesNoneOfIt(Rig rig) throws Exception {
        String stem = Rig.unique("feed");
        rig.kafka.createTopic(stem + ".old", 1);
        rig.send(stem + ".old", "k", "before the start");
        Valve valve = Valve.watching();
        rig.start(valve, "in.pattern=" + stem + "\\..*", "in.to=${topic}", "consumer.metadata.max.age.ms=300");
        rig.send(stem + ".old", "k", "after the start");
        await().until(() -> !valve.seen.isEmpty());

        rig.kafka.createTopic(stem + ".new", 1);
        rig.sendNumbers(stem + ".new", 1, 0, 5);
        await().untilAsserted(() -> assertThat(valve.passedOn(stem + ".new")).isEqualTo(numbers(5)));
        assertThat(valve.passedOn(stem + ".old")).containsExactly("after the start");
    }

    @Test
    void startAndMaxAgeLeaveOutABacklog(Rig rig) throws Exception {
        String topic = rig.topic(1);
        for (long minutes : List.of(120L, 30L, 0L)) {
            long time = System.currentTimeMillis() - TimeUnit.MINUTES.toMillis(minutes);
            rig.send(new ProducerRecord<>(topic, 0, time, utf8("k"), utf8(minutes + " min")));
        }
        Valve valve = Valve.watching();
        Broker broker = rig.start(
                valve,
                "in[0].from=" + topic,
                "in[0].to=fresh",
                "in[0].name=fresh",
                "in[0].start=earliest",
                "in[0].max-age=10m",
                "in[1].from=" + topic,
                "in[1].to=hour",
                "in[1].name=hour",
                "in[1].start=1h");

        rig.awaitCommitted("fresh", 1, 3);
        rig.awaitCommitted("hour", 1, 3);
        assertThat(valve.passedOn("fresh")).containsExactly("0 min");
        assertThat(valve.passedOn("hour")).containsExactly("30 min", "0 min");
        assertThat(status(broker, "in", "records.stale")).isEqualTo(2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aRestartGoesOnExactlyWhereTheDrainStopped(String protocol, Rig rig) throws Exception {
        String topic = rig.topic(1);
        String[] route = {
            "in.from=" + topic, "in.to=n", "in.start=earliest", "in.window=64KiB", "consumer.group.protocol=" + protocol
        };
        rig.sendNumbers(topic, 1, 0, 10_000);
        Valve valve = Valve.watching();
        Broker first = rig.start(valve, route);
        await().pollInterval(Duration.ofMillis(1)).until(() -> !valve.seen.isEmpty());
        first.close();
        rig.sendNumbers(topic, 1, 10_000, 10_010);

        rig.start(valve, route);
        await().until(() -> valve.passed.size() >= 10_010);
        assertThat(valve.passedOn("n")).isEqualTo(numbers(10_010));
    }

    @Test
    void neverDeliversAnAbortedTransaction(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Valve valve = Valve.watching();
        Broker broker = rig.start(valve, "in.from=" + topic, "in.to=t");
        KafkaProducer<byte[], byte[]> producer = rig.producer(Map.of("transactional.id", topic));
        producer.initTransactions();
        for (String ending : List.of("abort", "commit", "abort")) {
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, utf8(ending))).get();
            if (ending.equals("commit")) {
                producer.commitTransaction();
            } else {
                producer.abortTransaction();
            }
        }

        // Three records and three markers.
        rig.awaitCommitted(topic, 1, 6);
        assertThat(valve.passedOn("t")).containsExactly("commit");
        await().untilAsserted(() -> assertThat(status(broker, "in", "lag")).isEqualTo(0L));
    }

    @Test
    void aFailedPublishIsRetriedInOrderAndNeverCommittedPast(Rig rig) throws Exception {
        String topic = rig.topic(2);
        Valve valve = Valve.failing(
                message -> message.topic().equals("p/0") && message.text().equals("40"));
        Broker broker = rig.start(valve, "in.from=" + topic, "in.to=p/${partition}");
        rig.sendNumbers(topic, 2, 0, 100);

        await().untilAsserted(() -> assertThat(rig.committed(topic)).containsExactly(40L, 100L));
        await().until(() -> (Long) status(broker, "in", "errors.publish") >= 3);
        assertThat(rig.committed(topic)).containsExactly(40L, 100L);
        valve.open();

        rig.awaitCommitted(topic, 2, 100);
        assertThat(valve.passedOn("p/0"))
                .startsWith(numbers(40).toArray(String[]::new))
                .endsWith(numbers(100).subList(40, 100).toArray(String[]::new));
        assertThat(valve.passedOn("p/1")).isEqualTo(numbers(100));
        assertThat(status(broker, "in", "records.delivered")).isEqualTo(200L);
    }

    @Test
    void aSubscriberThatNeverReadsStallsNothing(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=t", "in.window=16KiB")
                .set("limits.client-queue", "1MiB")
                .start());
        Socket stalled = rig.own(new Socket("127.0.0.1", broker.port(Port.MQTT).orElseThrow()));
        // CONNECT as "s", and SUBSCRIBE to "t" at QoS 1. It reads the two answers, and nothing after them.
        stalled.getOutputStream().write(HexFormat.of().parseHex("100d00044d5154540402000000017382060001000174" + "01"));
        assertThat(stalled.getInputStream().readNBytes(9)).endsWith(0x90, 3, 0, 1, 1);
        Queue<Mqtt5Publish> received = rig.subscribe(broker, "t");

        // Far more than its queue and its socket hold, in rounds that the other subscriber's queue does hold.
        String padding = "x".repeat(100_000);
        for (int sent = 1; sent <= 150; sent++) {
            rig.send(topic, "k", padding);
            int expected = sent;
            if (sent % 5 == 0) {
                await().pollInterval(Duration.ofMillis(2)).until(() -> received.size() == expected);
            }
        }
        rig.awaitCommitted(topic, 1, 150);
        assertThat(payloads(received, "t")).hasSize(150);
    }
}
