package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.header;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.text;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedKafka.class)
class OddRecordsTest {
    @Test
    void aKeyNeverLeavesItsLevel(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Queue<Mqtt5Publish> received = rig.subscribe(rig.start("in.from=" + topic, "in.to=${key}/score"), "+/score");
        for (String key : List.of("+", "#", "a/b", "$SYS", "a\0b", "100%", "größe 東京")) {
            rig.send(topic, key, "v");
        }
        rig.send(new ProducerRecord<>(topic, new byte[] {'a', (byte) 0xC3, '('}, utf8("v")));

        await().untilAsserted(() -> assertThat(received)
                .map(publish -> publish.getTopic().getLevels().get(0))
                .containsExactly("%2B", "%23", "a%2Fb", "%24SYS", "a%00b", "100%25", "größe 東京", "a%C3("));
    }

    @Test
    void aTombstoneClearsTheRetainedValueHoweverOldItIs(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.start(
                "in.from=" + topic, "in.to=price/${key}", "in.retain=true", "in.max-age=1h", "in.start=earliest");
        rig.send(topic, "gold", "1");
        rig.send(topic, "salt", "2");
        rig.send(new ProducerRecord<>(
                topic, 0, System.currentTimeMillis() - TimeUnit.HOURS.toMillis(2), utf8("gold"), utf8(null)));
        rig.awaitCommitted(topic, 1, 3);

        Queue<Mqtt5Publish> received = rig.subscribe(broker, "price/+");
        rig.send(topic, "end", "3");
        await().untilAsserted(() -> assertThat(received)
                .extracting(publish -> publish.getTopic().toString(), Mqtt5Publish::isRetain)
                .containsExactly(tuple("price/salt", true), tuple("price/end", false)));
    }

    @Test
    void whatCannotBeDeliveredGoesToTheDeadLetterTopicWithItsReason(Rig rig) throws Exception {
        String topic = rig.topic(1);
        String dead = rig.topic(1);
        Valve valve = Valve.watching();
        rig.own(rig.builder(
                        "in.from=" + topic,
                        "in.to=${key}/${json.id}",
                        "in.dead-letter=" + dead,
                        "producer.max.request.size=100000")
                .set("limits.max-packet", "8KiB")
                .plugin(valve)
                .start());
        String fine = "{\"id\": 1}";
        rig.send(topic, null, fine);
        rig.send(topic, "k", "{}");
        rig.send(topic, "k", "not JSON");
        rig.send(topic, "k", null);
        rig.send(topic, "k", fine + " ".repeat(9000));
        rig.send(topic, "k".repeat(5000), fine);
        rig.send(topic, "k".repeat(70_000), fine);
        rig.send(topic, "k", fine + " ".repeat(200_000));
        rig.send(topic, "k", fine);

        rig.awaitCommitted(topic, 1, 9);
        assertThat(valve.passed).map(Message::topic).containsExactly("k/1");
        List<ConsumerRecord<byte[], byte[]>> letters = rig.read(dead);
        assertThat(letters)
                .map(letter -> header(letter, "skipcast.dead-letter.offset") + " "
                        + header(letter, "skipcast.dead-letter.reason"))
                .containsExactly(
                        "0 missing-field",
                        "1 missing-field",
                        "2 missing-field",
                        "3 missing-field",
                        "4 too-large",
                        "5 too-large",
                        "6 too-large",
                        "7 too-large");
        assertThat(header(letters.get(0), "skipcast.dead-letter.detail")).contains("${key}");
        assertThat(header(letters.get(4), "skipcast.dead-letter.detail")).contains("limits.max-packet");
        assertThat(text(letters.get(2).value())).isEqualTo("not JSON");
        assertThat(header(letters.get(7), "skipcast.dead-letter.truncated")).isEqualTo("true");
    }

    @Test
    void withoutADeadLetterTopicItIsCountedAndLogged(Rig rig) throws Exception {
        CapturedLog log = rig.own(new CapturedLog());
        String topic = rig.topic(1);
        Valve valve = Valve.watching();
        Broker broker = rig.start(valve, "in.from=" + topic, "in.to=${key}");
        rig.sendNumbers(topic, 1, 0, 500);
        rig.send(topic, "k", "fine");

        rig.awaitCommitted(topic, 1, 501);
        assertThat(valve.passedOn("k")).containsExactly("fine");
        assertThat(status(broker, "in", "records.dropped")).isEqualTo(500L);
        assertThat(rig.meters
                        .get("skipcast.kafka.rejected")
                        .tags("route", topic, "reason", "missing-field")
                        .functionCounter()
                        .count())
                .isEqualTo(500);
        assertThat(log.text()).contains("dropped offset 0 of " + topic + "-0: it has no value for ${key}");
        assertThat(log.text().lines().filter(line -> line.contains("dropped offset")))
                .hasSizeLessThan(50);
    }

    @Test
    void aDeadLetterThatCannotBeWrittenMakesTheRouteWaitAndSayWhy(Rig rig) throws Exception {
        String topic = rig.topic(1);
        String dead = Rig.unique("later");
        Broker broker = rig.start("in.from=" + topic, "in.to=${key}", "in.dead-letter=" + dead);
        rig.sendNumbers(topic, 1, 0, 10);

        await().untilAsserted(() ->
                assertThat(status(broker, "in", "cause")).asString().contains("Kafka has no topic " + dead));
        assertThat(status(broker, "in", "state")).isEqualTo("blocked");
        assertThat(rig.committed(topic)).containsExactly(0L);

        rig.kafka.createTopic(dead, 1);
        rig.awaitCommitted(topic, 1, 10);
        assertThat(rig.read(dead)).map(letter -> text(letter.value())).isEqualTo(Rig.numbers(10));
    }

    @Test
    void aRecordThatOnlyWaitsForItsDeadLetterIsNotDeliveredAgain(Rig rig) throws Exception {
        String topic = rig.topic(1);
        String dead = Rig.unique("later");
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=t", "in.retain=true", "in.dead-letter=" + dead)
                .set("limits.retained", "5KiB")
                .start());
        Queue<Mqtt5Publish> live = rig.subscribe(broker, "t");
        String tooLarge = "x".repeat(10_000);
        rig.send(topic, "k", tooLarge);
        await().until(() -> status(broker, "in", "errors.dead-letter") instanceof Long tries && tries >= 2);

        rig.kafka.createTopic(dead, 1);
        rig.awaitCommitted(topic, 1, 1);
        rig.send(topic, "k", "next");

        await().until(() -> Rig.payloads(live, "t").contains("next"));
        assertThat(Rig.payloads(live, "t")).containsExactly(tooLarge, "next");
    }
}
