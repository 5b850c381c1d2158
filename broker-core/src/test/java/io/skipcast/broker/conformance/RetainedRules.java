package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

abstract class RetainedRules extends Rules {
    /** MQTT-3.3.1-5, MQTT-3.3.1-8, MQTT-3.3.1-9. */
    @Test
    void aNewSubscriberGetsTheLastRetainedMessageOfEachTopic() {
        publisher()
                .publish(post(topic + "/a", "old").qos(1).retained())
                .publish(post(topic + "/a", "new").qos(2).retained().with(Property.CONTENT_TYPE, "text/plain"))
                .publish(post(topic + "/a", "passing").qos(1))
                .publish(post(topic + "/b/c", "deep").qos(1).retained());

        Reply exact = subscriber(topic + "/a", 1).receive();

        assertThat(List.of(exact.text(), exact.qos(), exact.retain(), exact.get(Property.CONTENT_TYPE)))
                .containsExactly("new", 1, true, "text/plain");
        assertThat(receivedBy(subscriber(topic + "/#", 1))).containsExactlyInAnyOrder("new", "deep");
    }

    /** MQTT-3.3.1-6, MQTT-3.3.1-7. */
    @Test
    void anEmptyRetainedMessageIsDeliveredAndClearsItsTopic() {
        RawClient live = subscriber(topic, 1);

        publisher()
                .publish(post(topic, "x").qos(1).retained())
                .publish(post(topic, "").qos(1).retained());

        assertThat(receivedBy(live)).containsExactly("x", "");
        assertThat(receivedBy(subscriber(topic, 1))).isEmpty();
    }

    /** MQTT-3.3.1-9, MQTT-3.3.1-10, MQTT-3.3.1-11, MQTT-3.8.4-4. */
    @ParameterizedTest
    @CsvSource({"0, 1, 1", RETAINED_IF_NEW + ", 1, 0", NO_RETAINED + ", 0, 0"})
    void retainHandlingSaysWhenTheyAreSent(int handling, int atFirst, int onSubscribingAgain) {
        publisher().publish(post(topic, "x").qos(1).retained());

        RawClient subscriber = subscriber(topic, 1 | handling);

        assertThat(receivedBy(subscriber)).hasSize(atFirst);
        assertThat(receivedBy(subscriber.subscribe(topic, 1 | handling))).hasSize(onSubscribingAgain);
    }

    /** MQTT-3.3.1-12, MQTT-3.3.1-13. */
    @Test
    void aLiveMessageKeepsItsRetainFlagOnlyIfAsked() {
        RawClient plain = subscriber(topic, 0);
        RawClient asPublished = subscriber(topic, RETAIN_AS_PUBLISHED);

        publisher().publish(post(topic, "x").retained()).publish(post(topic, "y"));

        assertThat(plain.receive().retain()).isFalse();
        assertThat(asPublished.receive().retain()).isTrue();
        assertThat(asPublished.receive().retain()).isFalse();
    }

    @Test
    void aSharedSubscriptionGetsNoRetainedMessages() {
        publisher().publish(post(topic, "x").qos(1).retained());

        assertThat(receivedBy(subscriber("$share/g/" + topic, 1))).isEmpty();
    }
}
