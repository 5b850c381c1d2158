package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.awaitState;
import static io.skipcast.kafka.Rig.retained;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A route that retains keeps each key's last value, whatever came before the route or happens to the cluster. */
@ExtendWith(SharedKafka.class)
class LastValuesTest {
    @ParameterizedTest
    @ValueSource(strings = {"latest", "earliest"})
    void theyAreLoadedWithNoHistorySentAsNewsAndLoadedAgainOnceLost(String start, Rig rig) throws Exception {
        String topic = rig.compactedTopic();
        for (String record : List.of("gold=1", "salt=1", "tin=1", "gold=2", "tin=")) {
            String[] keyAndValue = record.split("=");
            rig.send(new ProducerRecord<>(
                    topic,
                    0,
                    System.currentTimeMillis() - TimeUnit.HOURS.toMillis(1),
                    utf8(keyAndValue[0]),
                    keyAndValue.length == 1 ? null : utf8(keyAndValue[1])));
        }
        String[] route = {"in.from=" + topic, "in.to=${key}", "in.retain=true", "in.max-age=1m", "in.start=" + start};
        Valve valve = Valve.holding(message -> false);

        Broker first = rig.start(valve, route);
        rig.send(topic, "salt", "2");
        await().untilAsserted(() -> assertThat(retained(first)).containsExactly("gold=2", "salt=2"));
        rig.awaitCommitted(topic, 1, 6);
        first.close();
        Broker second = rig.start(valve, route);

        await().untilAsserted(() -> assertThat(retained(second)).containsExactly("gold=2", "salt=2"));
        await().untilAsserted(
                        () -> assertThat(status(second, "in", "records.loaded")).isEqualTo(2L));
        assertThat(valve.passed)
                .filteredOn(message -> !message.topic().equals("end"))
                .map(message -> message.topic() + "=" + message.text())
                .containsExactly("salt=2");
    }

    @Test
    void aBrokerThatStillHasThemLoadsNothing(Rig rig, @TempDir Path data) throws Exception {
        String topic = rig.compactedTopic();
        rig.send(topic, "gold", "1");
        String[] route = {"in.from=" + topic, "in.to=${key}", "in.retain=true"};
        try (Broker first = rig.builder(route).dataDir(data).start()) {
            awaitState(first, "running");
        }

        try (Broker second = rig.builder(route).dataDir(data).start()) {
            awaitState(second, "running");
            assertThat(retained(second)).containsExactly("gold=1");
            assertThat(status(second, "in", "records.loaded")).isEqualTo(0L);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "users/${json.user}/orders/${key}, users/bob/orders/a-1",
        "users/${json.user}-${key}, users/bob-a-1",
        "users/${json.user}, users/bob"
    })
    void aTombstoneClearsWhatItsKeySetAndNothingElse(String template, String kept, Rig rig) throws Exception {
        String topic = rig.compactedTopic();
        Broker broker =
                rig.start("in.from=" + topic, "in.to=" + template, "in.retain=true", "in.user-properties=false");
        rig.send(topic, "1", "{\"user\": \"ada\"}");
        rig.send(topic, "1", "{\"user\": \"eve\"}");
        rig.send(topic, "a-1", "{\"user\": \"bob\"}");
        rig.send(topic, "1", null);

        rig.awaitCommitted(topic, 1, 4);

        assertThat(retained(broker)).singleElement().asString().startsWith(kept + "=");
    }

    @Test
    void atTheLimitUpdatesAndDeletesGoOnAndANewKeyIsDeliveredAndRejected(Rig rig) throws Exception {
        CapturedLog log = rig.own(new CapturedLog());
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=${key}", "in.retain=true")
                .set("limits.retained", "25KiB")
                .start());
        Queue<Mqtt5Publish> live = rig.subscribe(broker, "c");
        String padding = " ".repeat(10_000);
        for (String record : List.of("a1", "b1", "c1", "a2", "b", "d1")) {
            rig.send(topic, record.substring(0, 1), record.length() == 1 ? null : record.substring(1) + padding);
        }

        rig.awaitCommitted(topic, 1, 6);

        assertThat(retained(broker)).map(String::strip).containsExactly("a=2", "d=1");
        assertThat(live).hasSize(1);
        assertThat(status(broker, "in", "rejected.retained-full")).isEqualTo(1L);
        assertThat(log.text()).contains("limits.retained");
    }
}
