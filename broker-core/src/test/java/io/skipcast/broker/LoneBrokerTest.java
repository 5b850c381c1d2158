package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.publish;
import static io.skipcast.broker.Waits.refusal;
import static io.skipcast.broker.Waits.result;
import static io.skipcast.broker.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.vertx.core.Context;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoneBrokerTest {
    private static Broker.Builder lone() {
        return Broker.builder().name("solo").mqttPort(0);
    }

    @Test
    void isReadyOnReturnAndOpensOnlyThePortsItIsGiven() {
        try (Broker broker = lone().start()) {
            assertThat(broker.isReady()).isTrue();
            assertThat(Stream.of(Port.values()).filter(port -> broker.port(port).isPresent()))
                    .containsExactly(Port.MQTT);
            String address = "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
            assertThat(broker.cluster().brokers())
                    .containsExactly(new ClusterStatus.Member("solo", address, "", ClusterStatus.State.READY, false));
            soon().until(() -> broker.cluster().leading());
        }
    }

    @Test
    void propertiesTravelBothWaysBetweenTheApplicationAndAClient() throws Exception {
        try (Broker broker = lone().start();
                Remote remote = Remote.clean(broker, "phone")) {
            Message sent = Message.builder("down")
                    .text("ping")
                    .qos(Qos.AT_LEAST_ONCE)
                    .utf8(true)
                    .expiry(Duration.ofHours(1))
                    .contentType("text/plain")
                    .responseTopic("up")
                    .correlationData(new byte[] {7})
                    .userProperty("k", "1")
                    .userProperty("k", "2")
                    .build();
            BlockingQueue<Message> up = collect(broker, "up");
            remote.subscribe("down");

            result(broker.publish(sent));
            Mqtt5Publish seen = remote.next();
            assertThat(seen.getQos()).isEqualTo(MqttQos.AT_LEAST_ONCE);
            assertThat(seen.getResponseTopic().orElseThrow()).hasToString("up");
            remote.client.publish(seen.extend().topic("up").build());

            Message echoed = next(up);
            assertThat(echoed)
                    .usingRecursiveComparison()
                    .ignoringFields("topic", "expiry")
                    .isEqualTo(sent);
            assertThat(echoed.expiry().orElseThrow()).isBetween(Duration.ofMinutes(55), Duration.ofMinutes(61));
        }
    }

    @Test
    void aFloodThroughASmallBufferWaitsForRoomAndKeepsEachThreadsOrder() throws Exception {
        int count = 20_000;
        try (Broker broker =
                Broker.builder().set("embedding.publish-buffer", "64KiB").start()) {
            BlockingQueue<Message> received = collect(broker, "flood/+");
            AtomicInteger acknowledged = new AtomicInteger();
            List<String> topics = List.of("flood/a", "flood/b");
            topics.forEach(topic -> new Thread(() -> IntStream.range(0, count)
                            .forEach(i ->
                                    publish(broker, topic, Integer.toString(i)).thenRun(acknowledged::incrementAndGet)))
                    .start());

            soon().until(() -> acknowledged.get() == 2 * count && received.size() == 2 * count);
            for (String topic : topics) {
                assertThat(received.stream()
                                .filter(message -> message.topic().equals(topic))
                                .map(Message::text)
                                .toList())
                        .isEqualTo(IntStream.range(0, count)
                                .mapToObj(Integer::toString)
                                .toList());
            }
        }
    }

    @Test
    void aPublishOverALimitNamesTheLimit() throws Exception {
        try (Broker broker = Broker.builder()
                .set("limits.max-packet", "1KiB")
                .set("limits.topic-levels", "3")
                .start()) {
            assertThat(refusal(broker.publish("big", new byte[1024], Qos.AT_MOST_ONCE)))
                    .isEqualTo(PublishException.Reason.TOO_LARGE);
            assertThatThrownBy(() -> result(publish(broker, "a/b/c/d", "")))
                    .hasMessageContaining("limits.topic-levels is 3");
            assertThat(refusal(publish(broker, "a/b/c", ""))).isNull();
        }
    }

    @Test
    void aStuckHandlerLosesItsOldestMessagesAndDelaysNobody() throws Exception {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        try (Broker broker = Broker.builder().set("limits.client-queue", "4KiB").start()) {
            List<String> slow = new CopyOnWriteArrayList<>();
            Subscription stuck = broker.subscribe("t", message -> {
                gate.join();
                slow.add(message.text());
            });
            BlockingQueue<Message> quick = collect(broker, "t");
            for (int i = 0; i < 100; i++) {
                result(publish(broker, "t", Integer.toString(i)));
                assertThat(next(quick).text()).isEqualTo(Integer.toString(i));
            }

            gate.complete(null);
            soon().until(() -> slow.contains("99"));
            assertThat(stuck.dropped()).isPositive().isEqualTo(100 - slow.size());
        }
    }

    @Test
    void aHandlerRunsOffTheEventLoopsSurvivesItsOwnFailureAndStopsWhenClosed() throws Exception {
        try (Broker broker = Broker.builder().start()) {
            BlockingQueue<String> seen = new LinkedBlockingQueue<>();
            Subscription subscription = broker.subscribe("t", message -> {
                seen.add(message.text() + " " + Context.isOnEventLoopThread());
                throw new IllegalStateException("a faulty handler");
            });
            publish(broker, "t", "one");
            publish(broker, "t", "two");
            assertThat(List.of(next(seen), next(seen))).containsExactly("one false", "two false");

            subscription.close();
            result(publish(broker, "t", "three"));
            broker.close();
            assertThat(seen).isEmpty();
        }
    }

    @Test
    void closeFinishesWhatWasPublishedAndRefusesMore() throws Exception {
        Broker broker = Broker.builder().start();
        BlockingQueue<Message> received = collect(broker, "t");
        List<CompletionStage<Void>> publishes = IntStream.range(0, 5_000)
                .mapToObj(i -> publish(broker, "t", "x"))
                .toList();
        broker.close();

        assertThat(publishes).allSatisfy(publish -> assertThat(publish).isCompleted());
        assertThat(received).hasSize(5_000);
        assertThat(broker.cluster().state()).isEqualTo(ClusterStatus.State.STOPPED);
        assertThat(refusal(publish(broker, "t", "late"))).isEqualTo(PublishException.Reason.UNAVAILABLE);
        assertThatThrownBy(() -> broker.subscribe("t", received::add)).hasMessageContaining("closed");
    }

    @Test
    void aHandlerMayCloseItsOwnBroker() throws Exception {
        Broker broker = Broker.builder().start();
        broker.subscribe("quit", message -> broker.close());
        publish(broker, "quit", "");
        result(broker.whenClosed());
        assertThat(broker.isReady()).isFalse();
    }

    @Test
    void aSessionARetainedMessageAndTheNameOutliveARestart(@TempDir Path data) throws Exception {
        Broker.Builder builder = Broker.builder().mqttPort(0).dataDir(data);
        String name;
        try (Broker broker = builder.start()) {
            name = broker.name();
            try (Remote remote = Remote.persistent(broker, "meter")) {
                remote.subscribe("orders");
            }
            result(publish(broker, "orders", "queued"));
            result(broker.publish(Message.builder("state")
                    .text("kept")
                    .retain(true)
                    .qos(Qos.AT_LEAST_ONCE)
                    .build()));
        }
        try (Broker broker = builder.start();
                Remote remote = Remote.persistent(broker, "meter")) {
            assertThat(broker.name()).isEqualTo(name);
            assertThat(remote.sessionPresent).isTrue();
            assertThat(remote.nextText()).isEqualTo("queued");
            assertThat(next(collect(broker, "state")))
                    .returns("kept", Message::text)
                    .returns(true, Message::retain);
        }
    }

    @Test
    void listsNetworkClientsByPageAndDisconnectsOne() throws Exception {
        try (Broker broker = lone().start();
                Remote first = Remote.clean(broker, "c1");
                Remote second = Remote.persistent(broker, "c2")) {
            collect(broker, "in-process");
            second.subscribe("t");

            assertThat(broker.clients("", 1)).extracting(ClientStatus::clientId).containsExactly("c1");
            assertThat(broker.clients("c1", 10))
                    .singleElement()
                    .returns("c2", ClientStatus::clientId)
                    .returns(true, ClientStatus::persistent)
                    .returns(1, ClientStatus::subscriptions);
            assertThat(broker.disconnect("nobody")).isFalse();
            assertThat(broker.disconnect("c1")).isTrue();
            soon().until(() -> !first.connected());
        }
    }

    @Test
    void publishesItsCountersUnderSys() throws Exception {
        try (Broker broker = lone().set("monitoring.sys-interval", "50ms").start();
                Remote remote = Remote.clean(broker, "ops")) {
            remote.subscribe("$SYS/brokers/solo/connections");
            assertThat(remote.nextText()).isEqualTo("1");
        }
    }

    @Test
    void tellsAnyPageWhereToConnect() throws Exception {
        try (Broker broker =
                lone().websocketPort(0).set("mqtt.advertise", "127.0.0.1:11883").start()) {
            String base = "127.0.0.1:" + broker.port(Port.WEBSOCKET).orElseThrow();
            HttpClient http =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            Function<String, HttpResponse<String>> get = path -> http.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://" + base + path))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join();

            HttpResponse<String> answer = get.apply("/placement?topic=scores%2F1");
            assertThat(answer.headers().firstValue("Access-Control-Allow-Origin"))
                    .contains("*");
            assertThat(new JsonObject(answer.body()).getMap())
                    .isEqualTo(
                            Map.of("broker", "solo", "mqtt", "127.0.0.1:11883", "websocket", "ws://" + base + "/mqtt"));
            assertThat(get.apply("/placement").statusCode()).isEqualTo(400);
            assertThat(get.apply("/placement?topic=a/%23").statusCode()).isEqualTo(400);
            assertThat(get.apply("/other").statusCode()).isEqualTo(404);
            assertThat(broker.placement("scores/1").brokers()).containsExactly("solo");
        }
    }
}
