package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.PacketType;
import io.skipcast.broker.internal.mqtt.Property;
import io.skipcast.broker.internal.mqtt.RawClient;
import io.skipcast.broker.internal.mqtt.Reason;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The policies of a full queue, which MQTT leaves to the broker. Each holds whether or not the session is stored. */
abstract class SlowSubscriberRules extends Rules {
    private static final String PADDING = " ".repeat(100_000);

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void aFullQueueDropsItsOldestAndCountsThem(int sessionExpiry) {
        RawClient slow = slowSubscriber(sessionExpiry);
        RawClient quick = subscriber(topic + "/#", 1);
        RawClient publisher = publisher();
        long droppedBefore = brokers.droppedFar("client_queue_full");

        for (int i = 0; i < 20; i++) {
            publisher.publish(post(topic, i + PADDING).qos(1));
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
