package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The extensions {@code where} and {@code max-rate}, in both of MQTT's spellings. */
abstract class OptionRules extends Rules {
    @Test
    void whereFiltersRetainedLiveAndStoredMessages() {
        RawClient publisher = publisher()
                .publish(price("/cheap", 5, "eu").retained())
                .publish(price("/dear", 11, "eu").retained());
        RawClient screen = far(hello("screen").persistent());
        Properties where = option("where", "json.price > 10 and header.region = eu");
        assertThat(screen.trySubscribe(where, 2, topic + "/+")).containsExactly(2);
        assertThat(screen.receive().topic()).isEqualTo(topic + "/dear");

        publisher.publish(price("/a", 12, "us")).publish(price("/a", 13, "eu"));
        assertThat(screen.receive().text()).isEqualTo("{\"price\":13}");

        leave(screen, brokers.far(), "screen");
        publisher.publish(price("/a", 1, "eu")).publish(price("/a", 14, "eu"));
        assertThat(near(hello("screen").persistent()).receive().text()).isEqualTo("{\"price\":14}");
    }

    @Test
    void anMqtt3ClientGetsTheFirstAndThenTheNewestThatMatches() {
        RawClient screen = far(hello(Version.MQTT_3_1_1, "screen").resuming())
                .subscribe("$with/max-rate=0.001&where=json.price+%3C+9/" + topic, 1);
        RawClient publisher = publisher();
        List.of(1, 2, 3, 9).forEach(price -> publisher.publish(price("", price, "eu")));
        assertThat(screen.receive().text()).isEqualTo("{\"price\":1}");

        leave(screen.ping(), brokers.far(), "screen");
        RawClient back = near(hello(Version.MQTT_3_1_1, "screen").resuming());
        assertThat(back.receive().text()).isEqualTo("{\"price\":3}");
    }

    @Test
    void aHeldMessageGoesOutByItself() {
        RawClient screen = far(hello("screen"));
        assertThat(screen.trySubscribe(option("max-rate", "5"), 0, topic)).containsExactly(0);
        publisher()
                .send(
                        post(topic, "1").bytes(Version.MQTT_5, 0),
                        post(topic, "2").bytes(Version.MQTT_5, 0));

        assertThat(screen.receiveUntil("2")).containsExactly("1");
    }

    @Test
    void aRefusalNamesThePlaceOfTheMistakeAndLeavesTheSubscriptionAsItWas() {
        RawClient screen = subscriber(topic, 1);

        assertThat(refusal(screen, "json.price >> 10", topic)).startsWith("where, at character 12: ");
        assertThat(refusal(screen, "json.price > 10", "$share/g/" + topic)).startsWith("a shared subscription cannot");
        assertThat(receivedBy(screen)).isEmpty();
    }

    private static String refusal(RawClient client, String where, String filter) {
        Reply suback = client.send(Packets.subscribe(Version.MQTT_5, 99, option("where", where), 1, filter))
                .expect(PacketType.SUBACK);
        assertThat(suback.codes()).containsExactly(0x83);
        return (String) suback.get(Property.REASON_STRING);
    }

    private static Properties option(String name, String value) {
        return new Properties().add(Property.USER_PROPERTY, new UserProperty(name, value));
    }

    private Packets.Post price(String subtopic, int price, String region) {
        return post(topic + subtopic, "{\"price\":" + price + "}")
                .qos(2)
                .with(Property.USER_PROPERTY, new UserProperty("region", region));
    }
}
