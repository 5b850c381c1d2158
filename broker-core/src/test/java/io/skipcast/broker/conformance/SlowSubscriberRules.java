package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a subscriber that falls behind, which MQTT leaves to the broker. */
abstract class SlowSubscriberRules extends Rules {
    private static final String PADDING = " ".repeat(100_000);

    @Test
    void aCleanSessionThatCannotKeepUpIsDisconnectedAndNeverLeftWithAGap() {
        RawClient slow = slowSubscriber(0);
        RawClient publisher = publisher();
        IntStream.range(0, 13)
                .forEach(i -> publisher.publish(post(topic, PADDING).qos(1)));

        slow.expect(PacketType.PUBLISH);
        slow.expectDisconnect(Reason.QUOTA_EXCEEDED);
    }

    @Test
    void aPersistentSessionGetsEverythingHoweverFarItFallsBehind() {
        RawClient slow = slowSubscriber(60);
        RawClient publisher = publisher();
        IntStream.range(0, 60)
                .forEach(i -> publisher.publish(post(topic, i + PADDING).qos(1)));
        publisher.publish(post(topic, "end").qos(1));

        assertThat(slow.receiveUntil("end"))
                .map(text -> Integer.parseInt(text.strip()))
                .isEqualTo(IntStream.range(0, 60).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void retainedMessagesThatFillTheQueueManyTimesAllArrive(int sessionExpiry) {
        RawClient publisher = publisher();
        IntStream.range(0, 40)
                .forEach(i -> publisher.publish(
                        post(topic + "/" + i, i + PADDING).qos(1).retained()));
        RawClient slow = slowSubscriber(sessionExpiry);

        assertThat(Stream.generate(slow::receive)
                        .limit(40)
                        .map(message -> message.text().strip()))
                .doesNotHaveDuplicates();
        IntStream.range(0, 40)
                .forEach(i -> publisher.publish(post(topic + "/" + i, "").qos(1).retained()));
    }

    @Test
    void whatAWorkerNeverAcknowledgedGoesToAnotherOfItsGroup() {
        RawClient dying = far(hello("dying").with(Property.RECEIVE_MAXIMUM, 1)).subscribe("$share/g/" + topic, 1);
        RawClient publisher = publisher();
        Stream.of("sent", "queued")
                .forEach(job -> publisher.publish(post(topic, job).qos(1)));
        dying.expect(PacketType.PUBLISH);
        RawClient other = subscriber("$share/g/" + topic, 1);

        dying.close();

        assertThat(Stream.generate(other::receive).limit(2).map(Reply::text)).containsExactly("sent", "queued");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void anAcknowledgementOfTheWrongKindIsAProtocolError(int sessionExpiry) {
        RawClient subscriber = slowSubscriber(sessionExpiry);
        publisher().publish(post(topic, "m").qos(1));

        subscriber
                .ack(PacketType.PUBREC, subscriber.expect(PacketType.PUBLISH).packetId())
                .expectDisconnect(Reason.PROTOCOL_ERROR);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void aRuleThatDropsTheOldestCountsThem(int sessionExpiry) {
        RawClient slow = slowSubscriber(sessionExpiry);
        RawClient quick = subscriber(topic + "/#", 1);
        RawClient publisher = publisher();
        long droppedBefore = brokers.droppedFar("client_queue_full");
        for (int i = 0; i < 20; i++) {
            publisher.publish(post(topic + "/lossy", i + PADDING).qos(1));
            assertThat(quick.receive().text()).startsWith(i + " ");
        }

        List<String> received =
                receivedBy(caughtUp(slow)).stream().map(String::strip).toList();
        assertThat(received).startsWith("0").endsWith("17", "18", "19").doesNotContain("1");
        assertThat(brokers.droppedFar("client_queue_full") - droppedBefore).isEqualTo(20 - received.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void keepLatestLeavesOneWaitingValueOfEachTopic(int sessionExpiry) {
        RawClient slow = slowSubscriber(sessionExpiry);
        RawClient publisher = publisher();

        Stream.of("a1", "a2", "b1", "a3", "b2", "a4")
                .forEach(price -> publisher.publish(
                        post(topic + "/latest/" + price.charAt(0), price).qos(1)));

        assertThat(receivedBy(caughtUp(slow))).containsExactly("a1", "b2", "a4");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void theDisconnectPolicyEndsTheConnection(int sessionExpiry) {
        RawClient slow = slowSubscriber(sessionExpiry);
        RawClient publisher = publisher();

        IntStream.range(0, 13)
                .forEach(i -> publisher.publish(post(topic + "/strict", PADDING).qos(1)));

        slow.expect(PacketType.PUBLISH);
        slow.expectDisconnect(Reason.QUOTA_EXCEEDED);
    }

    private RawClient slowSubscriber(int sessionExpiry) {
        return far(hello("slow").with(Property.RECEIVE_MAXIMUM, 1).with(Property.SESSION_EXPIRY, sessionExpiry))
                .subscribe(topic + "/#", 1);
    }

    /** An answer from the core follows all that the core handed to the connection before it. */
    private static RawClient caughtUp(RawClient subscriber) {
        subscriber.unsubscribe("nothing");
        return subscriber;
    }
}
