package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.node.stats.Count;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    private Rig rig;

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aPacketOverTheLimitIsRefusedFromItsHeader() {
        start(Map.of("maxPacketBytes", 100));
        RawClient client = rig.connect("c");
        assertThat(client.connack().get(Property.MAXIMUM_PACKET_SIZE)).isEqualTo(100L);
        client.publish(post("t", new byte[92]).qos(1));

        client.send(Packets.hex("30 63")).expectDisconnect(Reason.PACKET_TOO_LARGE);
        rig.open().send(Packets.hex("10 ffffff7f")).expectClosed();

        rig.awaitCount(Count.REFUSED_PACKET_SIZE, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b/c/d", "123456789", "ééééé"})
    void aTopicTooLongOrTooDeepIsRefused(String topic) {
        start(Map.of("maxTopicBytes", 8, "maxTopicLevels", 3));
        RawClient client = rig.connect("c").publish(post("a/b/5678", "x").qos(1));

        assertThat(client.trySubscribe(new Properties(), 0, topic, "a/b/5678")).containsExactly(0x8F, 0);
        client.post(post(topic, "x"));
        client.expectDisconnect(Reason.TOPIC_NAME_INVALID);
        assertThat(rig.open()
                        .attempt(hello(Version.MQTT_5, "w").will(post(topic, "x")))
                        .code())
                .isEqualTo(0x90);

        rig.awaitCount(Count.REFUSED_TOPIC_SIZE, 3);
    }

    @Test
    void connectionsPastTheLimitAreRefusedUntilOneLeaves() {
        start(Map.of("maxConnections", 1));
        RawClient first = rig.connect("first");

        Reply refusal = rig.open().attempt(hello(Version.MQTT_5, "second"));
        assertThat(refusal.code()).isEqualTo(0x97);
        assertThat((String) refusal.get(Property.REASON_STRING)).contains("limit of 1 connections");
        assertThat(rig.open().attempt(hello(Version.MQTT_3_1_1, "third")).code())
                .isEqualTo(3);
        rig.awaitCount(Count.REFUSED_CONNECTION_LIMIT, 2);

        first.disconnect();
        rig.connect("fourth").ping();
    }

    @Test
    void connectingTooFastIsRefusedForASecond() {
        start(Map.of("connectsPerSecond", 1));

        int code = IntStream.range(0, 100)
                .map(i -> rig.open().attempt(hello(Version.MQTT_5, "c" + i)).code())
                .filter(answer -> answer != 0)
                .findFirst()
                .orElseThrow();

        assertThat(code).isEqualTo(0x9F);
        rig.awaitCount(Count.REFUSED_CONNECT_RATE, 1);
        await().atMost(Rig.PATIENCE)
                .until(() -> rig.open().attempt(hello(Version.MQTT_5, "later")).code() == 0);
    }

    @Test
    void publishingTooFastEndsTheConnection() {
        start(Map.of("publishesPerSecond", 2));
        byte[] publish = post("t", "x").bytes(Version.MQTT_5, 0);

        rig.connect("c").send(publish, publish, publish).expectDisconnect(Reason.MESSAGE_RATE_TOO_HIGH);

        rig.awaitCount(Count.REFUSED_PUBLISH_RATE, 1);
        Rig.eventually(() -> assertThat(rig.calls).containsExactly("publish x", "publish x", "vanished"));
    }

    @Test
    void aSocketThatNeverFinishesConnectIsClosed() {
        start(Map.of("connectTimeout", Duration.ofMillis(200)));
        int httpPort = rig.transport
                .listenWebSocket(Listener.plain("127.0.0.1", 0), List.of(), endpoint -> request -> {})
                .await();

        RawClient halfway = rig.open().send(Packets.hex("10 20 0004"));
        try (RawClient silentHttp = RawClient.open(httpPort)) {
            rig.open().expectClosed();
            halfway.expectClosed();
            silentHttp.expectClosed();
        }

        rig.awaitCount(Count.CONNECT_TIMEOUTS, 2);
    }

    @Test
    void strangersWithUnfinishedPacketsCannotTakeTheMemoryOfClients() {
        start(Map.of("partialPacketBytes", 400_000L));
        RawClient client = rig.connect("c");

        RawClient stranger = rig.open();
        // The broker may close before the write has ended.
        catchThrowable(() -> stranger.send(Packets.hex("10 ffff3e"), new byte[110_000]));
        stranger.expectClosed();

        rig.awaitCount(Count.REFUSED_PARTIAL_PACKETS, 1);
        for (int i = 0; i < 5; i++) {
            client.publish(post("t", new byte[200_000]).qos(1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anMqtt5ClientThatIgnoresReceiveMaximumIsOnlySlowed(int qos) {
        start(Map.of("receiveMaximum", 2));
        RawClient client = rig.connect("c");
        client.send(IntStream.rangeClosed(1, 2_000)
                .mapToObj(id -> post("t", "x").qos(qos).bytes(Version.MQTT_5, id))
                .toArray(byte[][]::new));

        for (int id = 1; id <= 2_000; id++) {
            client.expectSuccess(qos == 1 ? PacketType.PUBACK : PacketType.PUBREC, id);
        }
        assertThat(rig.calls).hasSize(2_000);
    }

    @Test
    void theAnnouncedReceiveMaximumFitsASignedShort() {
        start(Map.of("receiveMaximum", 65_535));

        assertThat(rig.connect("c").connack().get(Property.RECEIVE_MAXIMUM)).isEqualTo(32_767L);
    }

    @Test
    void anMqtt3ClientThatRunsAheadIsOnlySlowed() {
        start(Map.of("receiveMaximum", 2));
        RawClient client = rig.open().connect(hello(Version.MQTT_3_1_1, "c"));

        client.send(IntStream.rangeClosed(1, 200)
                .mapToObj(id -> post("t", "x").qos(1).bytes(Version.MQTT_3_1_1, id))
                .toArray(byte[][]::new));

        IntStream.rangeClosed(1, 200).forEach(id -> client.expectSuccess(PacketType.PUBACK, id));
    }

    @Test
    void keepAliveAndSessionExpiryAreLoweredToTheirLimits() {
        start(Map.of("maxKeepAliveSeconds", 60, "maxSessionExpirySeconds", 100L));

        Reply lowered =
                rig.open().attempt(hello(Version.MQTT_5, "a").keepAlive(120).persistent());
        Reply within = rig.open().attempt(hello(Version.MQTT_5, "b").keepAlive(60));
        rig.open().connect(hello(Version.MQTT_3_1_1, "old").resuming());

        assertThat(lowered.get(Property.SERVER_KEEP_ALIVE)).isEqualTo(60L);
        assertThat(lowered.get(Property.SESSION_EXPIRY)).isEqualTo(100L);
        assertThat(within.properties()).doesNotContainKeys(Property.SERVER_KEEP_ALIVE, Property.SESSION_EXPIRY);
        assertThat(rig.logins.get("old").expirySeconds()).isEqualTo(100);
    }

    private void start(Map<String, Object> options) {
        rig = new Rig(Gatekeeper.OPEN, options);
    }
}
