package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

abstract class PublishRules extends Rules {
    /** MQTT-3.3.4-1, MQTT-3.8.4-8, MQTT-4.3.2-4, MQTT-4.3.3-4, MQTT-4.3.3-8, MQTT-4.3.3-11. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aMessageArrivesAtTheLowerOfItsOwnQosAndTheSubscriptions(int qos) {
        List<RawClient> subscribers =
                IntStream.range(0, 6).mapToObj(i -> subscriber(topic, i % 3)).toList();

        publisher().publish(post(topic, "x").qos(qos));

        for (int i = 0; i < subscribers.size(); i++) {
            assertThat(subscribers.get(i).receive().qos()).isEqualTo(Math.min(qos, i % 3));
        }
    }

    /** MQTT-4.6.0-5, MQTT-4.6.0-6. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void messagesKeepTheirOrder(int qos) {
        RawClient passing = subscriber(topic + "/#", 2);
        RawClient stored = far(hello("stored").persistent()).subscribe(topic + "/#", 2);
        RawClient publisher = publisher();
        List<String> sent = IntStream.range(0, 100).mapToObj(Integer::toString).toList();

        sent.forEach(text ->
                publisher.post(post(topic + "/" + text.hashCode() % 7, text).qos(qos)));
        publisher.post(post(topic, "end").qos(qos));

        assertThat(passing.receiveUntil("end")).isEqualTo(sent);
        assertThat(stored.receiveUntil("end")).isEqualTo(sent);
    }

    /** MQTT-3.3.1-3, MQTT-4.3.3-10, MQTT-4.3.3-12. */
    @Test
    void aQos2PacketIdDeliversOnceUntilItIsReleased() {
        RawClient subscriber = subscriber(topic, 2);
        RawClient publisher = publisher();

        for (String text : List.of("first", "second")) {
            byte[] publish = post(topic, text).qos(2).duplicate().bytes(Version.MQTT_5, 7);
            publisher.send(publish).expectSuccess(PacketType.PUBREC, 7);
            publisher.send(publish).expectSuccess(PacketType.PUBREC, 7);
            publisher.ack(PacketType.PUBREL, 7).expectSuccess(PacketType.PUBCOMP, 7);
            Reply message = subscriber.receive();
            assertThat(message.text()).isEqualTo(text);
            assertThat(message.duplicate()).isFalse();
        }

        assertThat(receivedBy(subscriber)).isEmpty();
        assertThat(publisher
                        .ack(PacketType.PUBREL, 7)
                        .expect(PacketType.PUBCOMP)
                        .code())
                .isEqualTo(0x92);
    }

    /** MQTT-3.3.2-4, MQTT-3.3.2-15, MQTT-3.3.2-16, MQTT-3.3.2-17, MQTT-3.3.2-18, MQTT-3.3.2-20. */
    @Test
    void propertiesArriveUnaltered() {
        RawClient subscriber = subscriber(topic, 0);
        List<UserProperty> pairs =
                List.of(new UserProperty("b", "1"), new UserProperty("a", "2"), new UserProperty("b", "3"));
        Packets.Post request = post(topic, "x")
                .with(Property.PAYLOAD_FORMAT, 1)
                .with(Property.CONTENT_TYPE, "text/plain")
                .with(Property.RESPONSE_TOPIC, "answers/é")
                .with(Property.CORRELATION_DATA, new byte[] {0, -1});
        pairs.forEach(pair -> request.with(Property.USER_PROPERTY, pair));

        publisher().publish(request);

        Reply message = subscriber.receive();
        assertThat(message.get(Property.PAYLOAD_FORMAT)).isEqualTo(1L);
        assertThat(message.get(Property.CONTENT_TYPE)).isEqualTo("text/plain");
        assertThat(message.get(Property.RESPONSE_TOPIC)).isEqualTo("answers/é");
        assertThat(message.get(Property.CORRELATION_DATA)).isEqualTo(new byte[] {0, -1});
        assertThat(message.all(Property.USER_PROPERTY)).isEqualTo(pairs);
    }

    /** MQTT-3.3.2-5, MQTT-3.3.2-6. */
    @Test
    void aWaitingMessageCountsDownAndExpires() {
        RawClient blocked =
                far(hello("blocked").with(Property.RECEIVE_MAXIMUM, 1)).subscribe(topic, 1);
        leave(far(hello("away").persistent()).subscribe(topic, 1), brokers.far(), "away");
        publisher()
                .publish(post(topic, "first").qos(1))
                .publish(post(topic, "brief").qos(1).retained().with(Property.MESSAGE_EXPIRY, 1))
                .publish(post(topic, "lasting").qos(1).with(Property.MESSAGE_EXPIRY, 100));
        long expiredMillis = System.currentTimeMillis() + 1000;

        await().until(() -> System.currentTimeMillis() > expiredMillis);

        for (RawClient subscriber : List.of(blocked, far(hello("away").persistent()))) {
            assertThat(subscriber.receive().text()).isEqualTo("first");
            Reply lasting = subscriber.receive();
            assertThat(lasting.text()).isEqualTo("lasting");
            assertThat((Long) lasting.get(Property.MESSAGE_EXPIRY)).isBetween(40L, 99L);
        }
        assertThat(receivedBy(subscriber(topic, 1))).as("retained").isEmpty();
    }

    /** MQTT-3.1.2-27, MQTT-3.3.2-7, MQTT-3.3.2-12. */
    @Test
    void aClientsTopicAliasesLastForItsConnection() {
        RawClient subscriber = subscriber(topic + "/+", 0);
        RawClient publisher = near(hello("p").persistent());
        Object highest = publisher.connack().get(Property.TOPIC_ALIAS_MAXIMUM);

        Stream.of(topic + "/a", "", topic + "/b", "")
                .forEach(name -> publisher.publish(post(name, "x").qos(1).with(Property.TOPIC_ALIAS, highest)));

        assertThat(Stream.generate(subscriber::receive).limit(4))
                .allMatch(message -> message.properties().isEmpty())
                .extracting(Reply::topic)
                .containsExactly(topic + "/a", topic + "/a", topic + "/b", topic + "/b");
        near(hello("p").persistent())
                .publish(post("", "x").with(Property.TOPIC_ALIAS, highest))
                .expectDisconnect(Reason.PROTOCOL_ERROR);
    }

    /** MQTT-3.1.2-26, MQTT-3.3.2-11. */
    @Test
    void theBrokerUsesAsManyTopicAliasesAsTheClientAllows() {
        RawClient subscriber =
                far(hello("s").with(Property.TOPIC_ALIAS_MAXIMUM, 1)).subscribe(topic + "/+", 0);
        RawClient publisher = publisher();

        Stream.of("/a", "/b", "/a", "/b").forEach(name -> publisher.publish(post(topic + name, "x")));

        assertThat(Stream.generate(subscriber::receive)
                        .limit(4)
                        .map(got -> got.topic() + got.all(Property.TOPIC_ALIAS)))
                .containsExactly(topic + "/a[1]", topic + "/b[]", "[1]", topic + "/b[]");
    }

    /** MQTT-3.3.4-9, MQTT-3.3.4-10, MQTT-4.4.0-2, MQTT-4.9.0-2, MQTT-4.9.0-3. */
    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void receiveMaximumHoldsBackMessagesButNothingElse(int sessionExpiry) {
        RawClient subscriber = far(hello("s")
                        .with(Property.RECEIVE_MAXIMUM, 2)
                        .with(Property.SESSION_EXPIRY, sessionExpiry))
                .subscribe(topic, 2);
        RawClient publisher = publisher();
        Stream.of("1", "2", "3", "4")
                .forEach(text -> publisher.publish(post(topic, text).qos(2)));

        int first = subscriber.expect(PacketType.PUBLISH).packetId();
        int second = subscriber.expect(PacketType.PUBLISH).packetId();
        subscriber.ack(PacketType.PUBREC, first).expectSuccess(PacketType.PUBREL, first);
        subscriber.ping().ack(PacketType.PUBCOMP, first);
        assertThat(subscriber.expect(PacketType.PUBLISH).text()).isEqualTo("3");
        subscriber.ping().send(Packets.hex("50 03 %04x 80".formatted(second)));

        assertThat(subscriber.expect(PacketType.PUBLISH).text()).isEqualTo("4");
    }

    /** MQTT-3.1.2-24, MQTT-3.1.2-25. */
    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void aMessageOverTheClientsMaximumPacketSizeIsSkipped(int sessionExpiry) {
        RawClient subscriber = far(hello("s")
                        .with(Property.MAXIMUM_PACKET_SIZE, 64)
                        .with(Property.RECEIVE_MAXIMUM, 1)
                        .with(Property.TOPIC_ALIAS_MAXIMUM, 1)
                        .with(Property.SESSION_EXPIRY, sessionExpiry))
                .subscribe(topic, 1);
        String fits = "x".repeat(64 - 7 - topic.length());

        publisher()
                .publish(post(topic, fits + "x").qos(1))
                .publish(post(topic, fits).qos(1));

        Reply message = subscriber.receive();
        assertThat(message.text()).isEqualTo(fits);
        assertThat(message.properties()).as("there is no room for an alias").isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"$SYS/broker", "$SYS", "$skipcast/x", "$share/g/x"})
    void clientsCannotPublishToTheBrokersOwnTopics(String reserved) {
        RawClient publisher = publisher();

        publisher.post(post(reserved, "x").qos(1));

        assertThat(publisher.expect(PacketType.PUBACK).code()).isEqualTo(0x87);
    }
}
