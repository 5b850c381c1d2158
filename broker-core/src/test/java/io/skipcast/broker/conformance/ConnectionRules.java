package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

abstract class ConnectionRules extends Rules {
    /** MQTT-3.1.4-5, MQTT-3.2.2-2, MQTT-3.12.4-1. */
    @ParameterizedTest
    @EnumSource
    void everyVersionConnectsPingsAndExchangesMessagesWithMqtt5(Version version) {
        RawClient client = far(hello(version, "c")).ping().subscribe(topic, 2);
        RawClient modern = near(hello("modern")).subscribe(topic + "/back", 2);

        modern.publish(post(topic, "there").qos(2).with(Property.CONTENT_TYPE, "text/plain"));
        assertThat(client.receive().text()).isEqualTo("there");
        client.publish(post(topic + "/back", "again").qos(2));

        assertThat(modern.receive().text()).isEqualTo("again");
        assertThat(client.connack().sessionPresent()).isFalse();
    }

    /** MQTT-3.1.0-1, MQTT-3.1.0-2. */
    @Test
    void connectComesFirstAndOnlyOnce() {
        open(brokers.nearPort()).send(Packets.PINGREQ).expectClosed();
        near(hello("c")).send(hello("c").bytes()).expectDisconnect(Reason.PROTOCOL_ERROR);
    }

    /** MQTT-3.1.2-2, MQTT-3.1.2-3, MQTT-3.1.4-1, MQTT-3.2.2-7. */
    @ParameterizedTest
    @CsvSource({"10 0c 00044d515454 09 02 0000 0000, 1", "10 0d 00044d515454 05 03 0000 00 0000, 0x81"})
    void aBadConnectIsRefused(String connect, int code) {
        RawClient client = open(brokers.nearPort()).send(Packets.hex(connect));

        assertThat(client.expect(PacketType.CONNACK).code()).isEqualTo(code);
        client.expectClosed();
    }

    /** MQTT-3.1.3-6, MQTT-3.1.3-7, MQTT-3.1.3-8, MQTT-3.2.2-16. */
    @Test
    void anEmptyClientIdGetsOneThatCanResumeTheSession() {
        RawClient first = near(Packets.hello(Version.MQTT_5, "").persistent());
        String assigned = (String) first.connack().get(Property.ASSIGNED_CLIENT_ID);

        assertThat(far(Packets.hello(Version.MQTT_5, "")).connack().get(Property.ASSIGNED_CLIENT_ID))
                .isNotEqualTo(assigned);
        assertThat(far(Packets.hello(Version.MQTT_5, assigned).resuming())
                        .connack()
                        .sessionPresent())
                .isTrue();
        near(Packets.hello(Version.MQTT_3_1_1, "")).ping();
        assertThat(open(brokers.nearPort())
                        .attempt(Packets.hello(Version.MQTT_3_1_1, "").resuming())
                        .code())
                .isEqualTo(2);
    }

    /** MQTT-3.1.4-3. */
    @Test
    void aSecondConnectionTakesOverTheClientId() {
        RawClient first = near(hello("c"));

        RawClient second = far(hello("c"));

        first.expectDisconnect(Reason.SESSION_TAKEN_OVER);
        second.ping();
    }

    /** MQTT-3.1.2-22, MQTT-3.2.2-22. */
    @Test
    void silenceForOneAndAHalfKeepAlivesEndsTheConnectionAsAFailure() {
        RawClient watcher = subscriber(topic, 0);
        long startNanos = System.nanoTime();

        near(hello("c").keepAlive(1).will(post(topic, "gone"))).expectDisconnect(Reason.KEEP_ALIVE_TIMEOUT);

        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(Duration.ofMillis(1499));
        assertThat(watcher.receive().text()).isEqualTo("gone");
    }

    /** MQTT-3.2.2-21. */
    @Test
    void theServerKeepAliveReplacesOneThatIsTooLong() {
        assertThat(near(hello("c").keepAlive(601)).connack().get(Property.SERVER_KEEP_ALIVE))
                .isEqualTo(600L);
    }

    /** MQTT-4.12.0-1. */
    @Test
    void anAuthenticationMethodIsRefused() {
        RawClient client = open(brokers.nearPort());

        assertThat(client.attempt(hello("c").with(Property.AUTHENTICATION_METHOD, "SCRAM-SHA-1"))
                        .code())
                .isEqualTo(0x8C);
        client.expectClosed();
    }

    /** MQTT-1.5.4-1, MQTT-3.3.1-4, MQTT-3.3.2-2, MQTT-3.3.2-8, MQTT-3.8.3-2, MQTT-4.13.1-1. */
    @ParameterizedTest
    @CsvSource({
        "30 05 0002c0af 00, MALFORMED_PACKET",
        "36 06 000161 0001 00, MALFORMED_PACKET",
        "30 04 000123 00, TOPIC_NAME_INVALID",
        "30 07 000161 03 230000, TOPIC_ALIAS_INVALID",
        "82 03 0001 00, PROTOCOL_ERROR"
    })
    void aBadPacketEndsOnlyItsOwnConnection(String packet, Reason reason) {
        RawClient bystander = subscriber(topic, 1);

        near(hello("bad"))
                .send(post(topic, "before").bytes(Version.MQTT_5, 0), Packets.hex(packet))
                .expectDisconnect(reason);

        assertThat(bystander.receive().text()).isEqualTo("before");
        assertThat(receivedBy(bystander)).isEmpty();
    }

    /** MQTT-3.1.2-29, MQTT-3.4.2-2. */
    @Test
    void aReasonStringIsLeftOutIfUnwantedOrTooLarge() {
        assertThat(refusal(hello("a")).get(Property.REASON_STRING)).asString().contains("may not publish");
        assertThat(refusal(hello("b").with(Property.REQUEST_PROBLEM_INFORMATION, 0))
                        .properties())
                .isEmpty();
        assertThat(refusal(hello("c").with(Property.MAXIMUM_PACKET_SIZE, 32)).properties())
                .isEmpty();
    }

    private Reply refusal(Packets.Hello hello) {
        RawClient client = near(hello);
        client.post(post("$SYS/x", "x").qos(1));
        return client.expect(PacketType.PUBACK);
    }
}
