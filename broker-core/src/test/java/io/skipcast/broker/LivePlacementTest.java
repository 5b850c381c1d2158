package io.skipcast.broker;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.transport.SlowClient;
import io.skipcast.broker.internal.mqtt.transport.WebSocketStream;
import io.skipcast.broker.plugin.PlacementPolicy;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.node.coordinator.BrokerLoad;
import io.skipcast.node.coordinator.Cost;
import io.skipcast.node.coordinator.Overview;
import io.skipcast.node.coordinator.TopicView;
import io.skipcast.node.routing.RouteTrace;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Placement on three real brokers, packet by packet. Stock subscribers hold a topic on the broker that a test wants. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LivePlacementTest {
    private static final SimpleMeterRegistry METERS = new SimpleMeterRegistry();
    private static TestCluster cluster;

    private final List<RawClient> clients = new ArrayList<>();

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(
                3,
                (index, builder) -> builder.set("placement.interval", "100ms").meterRegistry(METERS));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void hangUp() {
        clients.forEach(RawClient::close);
    }

    @Test
    void onlyAClientThatOptsInIsRedirectedAndNoSessionIsTouched() throws Exception {
        anchor("referred", 1);
        RawClient holder = open(0).connect(hello(Version.MQTT_5, "same-id")).subscribe("other", 1);

        RawClient referred = open(0);
        Reply answer = referred.attempt(optingIn("same-id", "referred"));

        assertThat(answer.code()).isEqualTo(Reason.USE_ANOTHER_SERVER.code());
        assertThat(answer.get(Property.SERVER_REFERENCE)).isEqualTo(address(1));
        referred.expectClosed();
        holder.ping();
        open(1).connect(optingIn("at-home", "referred"));
        open(0).connect(staying(optingIn("insists", "referred")));
        assertThat(askOverHttp(2, "referred").getString("mqtt")).isEqualTo(address(1));
    }

    @Test
    void aWebSocketClientIsSentToAUrl() throws IOException {
        anchor("browsed", 1);
        String url = "ws://127.0.0.1:" + cluster.websocketPort(1) + "/mqtt";

        assertThat(openWebSocket(0).attempt(optingIn("redirected", "browsed")).get(Property.SERVER_REFERENCE))
                .isEqualTo(url);
        RawClient moved =
                openWebSocket(0).connect(staying(optingIn("moved", "browsed").persistent()));
        assertThat(moved.expect(PacketType.DISCONNECT).get(Property.SERVER_REFERENCE))
                .isEqualTo(url);
    }

    @Test
    void aMoveWaitsForAcknowledgementsAndPublishesNoWill() {
        RawClient witness = open(2).connect(hello(Version.MQTT_5, "witness")).subscribe("wills/#", 1);
        Packets.Hello hello = staying(optingIn("mover", "moving").persistent().will(post("wills/mover", "died")));
        int to = 1;
        anchor("moving", to);
        // The session has a message waiting, so that one is in flight from the moment that it can be moved.
        open(to).connect(hello(Version.MQTT_5, "mover").persistent())
                .subscribe("moving", 2)
                .disconnect();
        RawClient publisher = open(2).connect(hello(Version.MQTT_5, "publisher"))
                .publish(post("moving", "1").qos(2));
        RawClient mover = open(0).connect(hello);
        Reply unacknowledged = mover.expect(PacketType.PUBLISH);
        awaitPlan("moving", 4, to);

        mover.publish(post("wills/mover", "still taken").qos(1));
        mover.ack(PacketType.PUBREC, unacknowledged.packetId()).expect(PacketType.PUBREL);
        mover.ack(PacketType.PUBCOMP, unacknowledged.packetId());

        assertThat(expectMove(mover)).isEqualTo(address(to));
        publisher
                .publish(post("moving", "2").qos(2))
                .publish(post("moving", "end").qos(2));
        RawClient arrived = open(to).connect(hello);
        assertThat(arrived.connack().sessionPresent()).isTrue();
        assertThat(arrived.receiveUntil("end")).containsExactly("2");
        arrived.publish(post("wills/mover", "end").qos(1)).disconnect();
        assertThat(witness.receiveUntil("end")).containsExactly("still taken");
    }

    @Test
    void theInspectionShowsLoadTopicsCostsAndRoutes() {
        anchor("seen/1", 1);
        open(2).connect(hello(Version.MQTT_5, "wild")).subscribe("seen/+", 0);
        open(0).connect(hello(Version.MQTT_5, "slow").persistent().with(Property.RECEIVE_MAXIMUM, 1))
                .subscribe("seen/#", 1);
        RawClient publisher = open(0).connect(hello(Version.MQTT_5, "talker"));
        Inspection inspection = Inspection.of(cluster.get(0));
        // This one fills the slow client's window, so that the next waits.
        publisher.publish(post("seen/1", "x").qos(1));

        eventually(() -> {
            publisher.publish(post("seen/1", "x").qos(1));
            Overview overview = inspection.overview().toCompletableFuture().get();
            assertThat(overview.brokers()).extracting(BrokerLoad::name).containsExactlyInAnyOrder("a", "b", "c");
            assertThat(overview.brokers()).anyMatch(broker -> broker.latency().medianNanos() > 0);
            assertThat(overview.electionGraph()).containsOnlyKeys("a", "b", "c");
            assertThat(overview.model().hop().source()).isEqualTo(Cost.Source.MEASURED);
            assertThat(overview.model().subscriber().source()).isEqualTo(Cost.Source.MEASURED);
            assertThat(overview.largest())
                    .first()
                    .returns("seen/1", TopicView::topic)
                    .returns(Map.of("b", 3), TopicView::seated);
            assertThat(overview.busiest()).first().returns("seen/1", TopicView::topic);
        });
        RouteTrace route =
                inspection.topic("seen/1").toCompletableFuture().join().route();
        assertThat(route.keys())
                .contains(
                        new RouteTrace.Match(RouteTrace.Kind.SUBSCRIBER, "seen/1", "b"),
                        new RouteTrace.Match(RouteTrace.Kind.SUBSCRIBER, "seen/+", "c"),
                        new RouteTrace.Match(RouteTrace.Kind.PUBLISHER, "seen/1", "a"));
        assertThat(route.tree())
                .containsExactlyInAnyOrder(new RouteTrace.Hop("a", "b", 1), new RouteTrace.Hop("a", "c", 1));
        assertThat(inspection.slowestClients(5).toCompletableFuture().join())
                .extracting(SlowClient::clientId)
                .containsExactly("slow");
        assertThat(METERS.get("skipcast.publish.latency")
                        .tag("broker", "a")
                        .timer()
                        .count())
                .isPositive();
        assertThatThrownBy(() -> inspection.topic("/".repeat(60_000))).hasMessageContaining("limits.");
    }

    @Test
    void aPluginDecidesInPlaceOfThePolicy() {
        List<PlacementPolicy.Demand> asked = Collections.synchronizedList(new ArrayList<>());
        PlacementPolicy plugin = new PlacementPolicy() {
            @Override
            public String name() {
                return "everywhere";
            }

            @Override
            public int brokersFor(Demand demand) {
                asked.add(demand);
                return demand.brokers();
            }
        };
        try (Broker lone = Broker.builder()
                .plugin(plugin)
                .set("placement.interval", "50ms")
                .set("placement.hop-latency", "3ms")
                .start()) {
            lone.subscribe("t", message -> {});

            eventually(() -> assertThat(lone.placement("t").subscribers()).isEqualTo(1));
            assertThat(lone.placement("t").decidedBy()).isEqualTo(TopicPlacement.DecidedBy.POLICY);
            assertThat(lone.placement("t").brokers()).containsExactly(lone.name());
            assertThat(asked.get(0).hopNanos()).isEqualTo(3e6);
        }
    }

    /** Last, because it ends a broker. The client has far more publishes on their way than the broker has read. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aDrainAcknowledgesExactlyThePublishesThatItTook() {
        Packets.Hello hello = staying(optingIn("flooder", "drained").persistent());
        int from = 0;
        anchor("drained", from);
        RawClient flooder = open(from).connect(hello);
        RawClient stock = open(from).connect(hello(Version.MQTT_5, "stock"));
        List<String> heard = Collections.synchronizedList(new ArrayList<>());
        Broker survivor = cluster.get(1);
        survivor.subscribe("flood", message -> heard.add(new String(message.payload(), StandardCharsets.UTF_8)));
        int sent = 0;
        int acknowledged = 0;
        CompletableFuture<Void> drain = null;
        Reply reply;
        do {
            while (sent < acknowledged + 50) {
                flooder.post(post("flood", Integer.toString(sent++)).qos(1));
            }
            if (drain == null && acknowledged > 200) {
                drain = CompletableFuture.runAsync(() -> cluster.stop(from));
            }
            reply = flooder.next();
            acknowledged += reply.type() == PacketType.PUBACK ? 1 : 0;
        } while (reply.type() == PacketType.PUBACK);

        assertThat(reply.code()).isEqualTo(Reason.USE_ANOTHER_SERVER.code());
        stock.expectDisconnect(Reason.SERVER_SHUTTING_DOWN);
        flooder.close();
        drain.join();
        String target = (String) reply.get(Property.SERVER_REFERENCE);
        RawClient arrived = RawClient.open(Integer.parseInt(target.substring(target.indexOf(':') + 1)));
        clients.add(arrived.connect(hello));
        assertThat(arrived.connack().sessionPresent()).isTrue();
        survivor.publish("flood", "end".getBytes(StandardCharsets.UTF_8), Qos.AT_LEAST_ONCE);
        eventually(() -> assertThat(List.copyOf(heard)).endsWith("end"));
        assertThat(heard.subList(0, heard.size() - 1))
                .isEqualTo(IntStream.range(0, acknowledged)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    private void anchor(String topic, int broker) {
        for (int i = 0; i < 3; i++) {
            open(broker).connect(hello(Version.MQTT_3_1_1, topic + i)).subscribe(topic, 0);
        }
        awaitPlan(topic, 3, broker);
    }

    private static void awaitPlan(String topic, long subscribers, int broker) {
        eventually(() -> assertThat(cluster.brokers())
                .allSatisfy(each -> assertThat(each.placement(topic))
                        .returns(subscribers, TopicPlacement::subscribers)
                        .returns(List.of(cluster.get(broker).name()), TopicPlacement::brokers)));
    }

    private static String expectMove(RawClient client) {
        Reply reply = client.expect(PacketType.DISCONNECT);
        assertThat(reply.code()).isEqualTo(Reason.USE_ANOTHER_SERVER.code());
        client.expectClosed();
        return (String) reply.get(Property.SERVER_REFERENCE);
    }

    private static JsonObject askOverHttp(int broker, String topic) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + cluster.websocketPort(broker) + "/placement?topic=" + topic);
        return new JsonObject(HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString())
                .body());
    }

    private static Packets.Hello optingIn(String clientId, String topic) {
        return hello(Version.MQTT_5, clientId)
                .with(Property.USER_PROPERTY, new UserProperty("skipcast-placement", topic));
    }

    private static Packets.Hello staying(Packets.Hello hello) {
        return hello.with(Property.USER_PROPERTY, new UserProperty("skipcast-stay", "1"));
    }

    private static String address(int broker) {
        return "127.0.0.1:" + cluster.mqttPort(broker);
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(assertion);
    }

    private RawClient openWebSocket(int broker) throws IOException {
        RawClient client = new RawClient(new WebSocketStream(new Socket("127.0.0.1", cluster.websocketPort(broker))));
        clients.add(client);
        return client;
    }

    private RawClient open(int broker) {
        RawClient client = RawClient.open(cluster.mqttPort(broker));
        clients.add(client);
        return client;
    }
}
