package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where there are two brokers, each session is resumed on the other one. */
abstract class SessionRules extends Rules {
    /** MQTT-3.1.2-5, MQTT-3.1.2-6, MQTT-3.1.2-23, MQTT-3.2.2-3, MQTT-4.5.0-1. */
    @ParameterizedTest
    @EnumSource(names = {"MQTT_3_1_1", "MQTT_5"})
    void aResumedSessionHasItsSubscriptionsAndItsQueueInOrder(Version version) {
        RawClient first = far(hello(version, "s").persistent()).subscribe(topic, 2);
        leave(first, brokers.far(), "s");
        publisher()
                .publish(post(topic, "0"))
                .publish(post(topic, "1").qos(1))
                .publish(post(topic, "2").qos(2))
                .publish(post(topic, "3").qos(1));

        RawClient resumed = near(hello(version, "s").persistent());

        assertThat(first.connack().sessionPresent()).isFalse();
        assertThat(resumed.connack().sessionPresent()).isTrue();
        assertThat(receivedBy(resumed)).containsExactly("1", "2", "3");
    }

    /** MQTT-3.1.2-4, MQTT-3.2.2-2. */
    @Test
    void aCleanStartDiscardsTheSession() {
        far(hello("s").persistent()).subscribe(topic + "/old", 1).disconnect();
        RawClient publisher = publisher().publish(post(topic + "/old", "queued").qos(1));

        RawClient fresh = near(hello("s")).subscribe(topic, 1);
        publisher.publish(post(topic + "/old", "live").qos(1));

        assertThat(fresh.connack().sessionPresent()).isFalse();
        assertThat(receivedBy(fresh)).isEmpty();
    }

    /** MQTT-3.3.1-1, MQTT-4.3.3-6, MQTT-4.4.0-1. */
    @Test
    void unfinishedExchangesGoOnUnderTheirPacketIds() {
        RawClient first = far(hello("s").persistent()).subscribe(topic, 2);
        publisher()
                .publish(post(topic, "received").qos(2))
                .publish(post(topic, "one").qos(1))
                .publish(post(topic, "two").qos(2));
        List<Integer> ids = Stream.generate(
                        () -> first.expect(PacketType.PUBLISH).packetId())
                .limit(3)
                .toList();
        first.ack(PacketType.PUBREC, ids.get(0)).expectSuccess(PacketType.PUBREL, ids.get(0));
        first.close();

        RawClient resumed = near(hello("s").persistent());

        resumed.expectSuccess(PacketType.PUBREL, ids.get(0));
        assertThat(List.of(
                        resumed.expectSuccess(PacketType.PUBLISH, ids.get(1)),
                        resumed.expectSuccess(PacketType.PUBLISH, ids.get(2))))
                .allMatch(Reply::duplicate)
                .extracting(Reply::text)
                .containsExactly("one", "two");
    }

    /** MQTT-4.3.3-10. */
    @Test
    void aQos2PublishRepeatedOnANewConnectionIsDeliveredOnce() {
        RawClient subscriber = subscriber(topic, 2);
        byte[] publish = post(topic, "once").qos(2).duplicate().bytes(Version.MQTT_5, 9);
        near(hello("p").persistent()).send(publish).expectSuccess(PacketType.PUBREC, 9);

        RawClient resumed = far(hello("p").persistent());
        resumed.send(publish).expectSuccess(PacketType.PUBREC, 9);
        resumed.ack(PacketType.PUBREL, 9).expectSuccess(PacketType.PUBCOMP, 9);

        assertThat(receivedBy(subscriber)).containsExactly("once");
    }

    /** MQTT-4.1.0-2. */
    @Test
    void aSessionEndsWhenTheExpiryThatDisconnectGaveHasPassed() {
        far(hello("s").persistent())
                .send(Packets.disconnect(0, new Properties().add(Property.SESSION_EXPIRY, 1)))
                .expectClosed();

        eventually(() -> assertThat(session(brokers.far(), "s")).isEmpty());

        assertThat(near(hello("s").persistent()).connack().sessionPresent()).isFalse();
    }

    /** MQTT-4.1.0-2. */
    @Test
    void aSessionWithNoExpiryEndsWithItsConnectionAndCannotBeExtended() {
        far(hello("s").resuming())
                .send(Packets.disconnect(0, new Properties().add(Property.SESSION_EXPIRY, 60)))
                .expectDisconnect(Reason.PROTOCOL_ERROR);

        assertThat(near(hello("s").resuming()).connack().sessionPresent()).isFalse();
    }

    /** MQTT-3.1.4-3. */
    @Test
    void ofTwoConnectionsThatRaceOneKeepsTheSession() {
        far(hello("s").persistent()).subscribe(topic, 1).disconnect();
        List<RawClient> racers = List.of(open(brokers.nearPort()), open(brokers.farPort()));

        racers.forEach(racer -> racer.greet(hello("s").persistent()));
        List<RawClient> admitted = racers.stream()
                .filter(racer -> racer.expect(PacketType.CONNACK).code() == 0)
                .toList();
        publisher().publish(post(topic, "x").qos(1));

        assertThat(admitted.stream().map(racer -> racer.next().type())).containsOnlyOnce(PacketType.PUBLISH);
    }

    /** MQTT-4.4.0-1, MQTT-4.6.0-5. */
    @Test
    void aSessionThatMovesWhileMessagesFlowMissesNone() {
        RawClient subscriber = far(hello("s").persistent()).subscribe(topic, 1);
        RawClient publisher = publisher();
        Set<Integer> received = new LinkedHashSet<>();

        for (int sent = 0; sent < 200; sent += 20) {
            IntStream.range(sent, sent + 20)
                    .forEach(i -> publisher.post(post(topic, "" + i).qos(1)));
            subscriber = sent % 40 == 0
                    ? near(hello("s").persistent())
                    : far(hello("s").persistent());
            while (received.size() < sent + 10) {
                received.add(Integer.valueOf(subscriber.receive().text()));
            }
        }
        while (received.size() < 200) {
            received.add(Integer.valueOf(subscriber.receive().text()));
        }

        assertThat(List.copyOf(received)).isSorted();
    }
}
