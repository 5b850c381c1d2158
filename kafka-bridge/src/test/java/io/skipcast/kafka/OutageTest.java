package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.payloads;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.text;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedKafka.class)
class OutageTest {
    /** One broker is in mid-flow when Kafka stops, and another starts while it is down. */
    @Test
    void mqttGoesOnWithoutKafkaAndTheBridgeResumesWithNothingLost(Rig rig) throws Exception {
        String in = rig.topic(2);
        String out = rig.topic(1);
        String lateOut = rig.topic(1);
        Valve valve = Valve.holding(
                message -> message.topic().startsWith("p/") && message.text().equals("100"));
        Broker early = rig.start(
                valve,
                "in.from=" + in,
                "in.to=p/${partition}",
                "in.window=16KiB",
                "in.replay=1h",
                "out.from=up",
                "out.to=" + out);
        Queue<Mqtt5Publish> earlyGot = rig.subscribe(early, "#");
        Mqtt5AsyncClient client = rig.connect(early);
        publish(client, "up", "0").join();
        rig.sendNumbers(in, 2, 0, 3000);
        rig.awaitCommitted(in, 2, 100);

        Replayer replayer = Replayer.on(rig, early).from("earliest", "p/#");

        rig.kafka.stop();
        Replayer refused = Replayer.on(rig, early);
        CompletableFuture<String> refusal = CompletableFuture.supplyAsync(() -> refused.refusal("now", "p/#"));
        valve.open();
        Broker late = rig.start(
                "in.from=" + in,
                "in.to=p/${partition}",
                "in.name=late",
                "in.start=earliest",
                "out.from=up",
                "out.to=" + lateOut,
                "out-buffer=4KiB");
        Queue<Mqtt5Publish> lateGot = rig.subscribe(late, "#");
        Mqtt5AsyncClient lateClient = rig.connect(late);
        publish(rig.connect(early), "chat", "hello").join();
        publish(rig.connect(late), "chat", "hello").join();
        await().until(() -> !payloads(earlyGot, "chat").isEmpty()
                && !payloads(lateGot, "chat").isEmpty());
        await().untilAsserted(() -> assertThat(status(early, "in", "state")).isEqualTo("connecting"));
        assertThat(status(early, "in", "errors.consume")).isEqualTo(1L);
        List<CompletableFuture<?>> held =
                List.of(publish(client, "up", "1"), publish(client, "up", "2"), publish(lateClient, "up", "late"));
        await().until(() -> (Long) status(late, "out", "pendingBytes") > 0);
        assertThatThrownBy(publish(rig.connect(late), "up", "x".repeat(5000))::join)
                .hasMessageContaining("PUBACK");
        assertThat(status(late, "out", "errors.buffer-full")).isEqualTo(1L);
        assertThat(held).noneMatch(CompletableFuture::isDone);

        assertThat(refusal.join())
                .isEqualTo("80 the history of the route " + in + " is out of reach; try again shortly");
        rig.kafka.start();
        held.forEach(CompletableFuture::join);
        rig.sendNumbers(in, 2, 3000, 3100);
        rig.awaitCommitted(in, 2, 3100);
        rig.awaitCommitted("late", 2, 3100);
        for (Queue<Mqtt5Publish> got : List.of(earlyGot, lateGot)) {
            for (String topic : List.of("p/0", "p/1")) {
                await().untilAsserted(() ->
                        assertThat(payloads(got, topic).stream().distinct()).isEqualTo(numbers(3100)));
            }
        }
        replayer.take(2 * 3100);
        assertThat(List.of(replayer.payloads("p/0"), replayer.payloads("p/1"))).containsOnly(numbers(3100));
        assertThat(rig.read(out)).map(record -> text(record.value())).isEqualTo(numbers(3));
        assertThat(rig.read(lateOut)).map(record -> text(record.value())).containsExactly("late");
        await().untilAsserted(() -> assertThat(status(early, "in", "state")).isEqualTo("running"));
    }

    private static CompletableFuture<?> publish(Mqtt5AsyncClient client, String topic, String payload) {
        return client.publishWith()
                .topic(topic)
                .payload(utf8(payload))
                .qos(MqttQos.AT_LEAST_ONCE)
                .send();
    }
}
