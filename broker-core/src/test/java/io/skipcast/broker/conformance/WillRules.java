package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

abstract class WillRules extends Rules {
    /** MQTT-3.1.2-7, MQTT-3.1.2-8, MQTT-3.1.2-14. */
    @ParameterizedTest
    @EnumSource
    void aWillIsPublishedWhenItsClientVanishes(Version version) {
        RawClient watcher = subscriber(topic, 2);

        near(hello(version, "c").will(post(topic, "gone").qos(1))).close();

        Reply will = watcher.receive();
        assertThat(List.of(will.text(), will.qos())).containsExactly("gone", 1);
        assertThat(receivedBy(subscriber(topic, 1))).as("retained").isEmpty();
    }

    /** MQTT-3.1.2-15. */
    @Test
    void aWillKeepsItsRetainFlagAndItsProperties() {
        RawClient watcher = subscriber(topic, 1);
        Packets.Post will = post(topic, "gone")
                .qos(1)
                .retained()
                .with(Property.CONTENT_TYPE, "text/plain")
                .with(Property.WILL_DELAY, 0)
                .with(Property.MESSAGE_EXPIRY, 100);

        near(hello("c").will(will)).close();

        assertThat(watcher.receive().properties()).containsOnlyKeys(Property.CONTENT_TYPE, Property.MESSAGE_EXPIRY);
        assertThat(subscriber(topic, 1).receive().retain()).isTrue();
    }

    /** MQTT-3.1.2-10, MQTT-3.14.4-3. */
    @Test
    void onlyANormalDisconnectWithdrawsTheWill() {
        RawClient watcher = subscriber(topic, 1);

        leave(near(hello("a").will(post(topic, "withdrawn").qos(1))), brokers.near(), "a");
        near(hello("b").will(post(topic, "asked for").qos(1))).send(Packets.disconnect(0x04, new Properties()));

        assertThat(watcher.receive().text()).isEqualTo("asked for");
        assertThat(receivedBy(watcher)).isEmpty();
    }

    /** MQTT-3.1.2-8, MQTT-3.1.3-9. */
    @Test
    void aDelayedWillWaitsAndIsCancelledIfItsClientReturns() {
        RawClient watcher = subscriber(topic, 1);
        near(hello("back").persistent().will(post(topic, "cancelled").qos(1).with(Property.WILL_DELAY, 2)));
        far(hello("back").persistent());
        long startNanos = System.nanoTime();

        near(hello("gone").persistent().will(post(topic, "late").qos(1).with(Property.WILL_DELAY, 2)))
                .close();

        assertThat(watcher.receive().text()).isEqualTo("late");
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(Duration.ofMillis(1900));
        assertThat(receivedBy(watcher)).isEmpty();
    }

    /** MQTT-3.1.2-8, MQTT-3.1.4-3. */
    @Test
    void theEndOfItsSessionCutsAWillsDelayShort() {
        RawClient watcher = subscriber(topic, 1);
        near(hello("c").persistent().will(post(topic, "gone").qos(1).with(Property.WILL_DELAY, 3000)));

        far(hello("c"));

        assertThat(watcher.receive().text()).isEqualTo("gone");
    }
}
