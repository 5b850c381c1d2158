package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

abstract class SubscriptionRules extends Rules {
    /** MQTT-3.3.2-3, MQTT-4.7.1-1, MQTT-4.7.1-2, MQTT-4.7.3-4. */
    @ParameterizedTest
    @CsvSource({"/a/#, /a /a/ /a/b /a/b/c", "/+, /a /A /", "/+/+, /a/ /a/b //b", "/+/b/#, /a/b /a/b/c //b", "/a, /a"})
    void wildcardsMatchWholeLevels(String filter, String matches) {
        RawClient subscriber = subscriber(topic + filter, 1).subscribe(topic, 1);
        RawClient publisher = publisher();

        Stream.of("/a", "/A", "/", "/a/", "/a/b", "/a/b/c", "//b")
                .forEach(name -> publisher.publish(post(topic + name, name).qos(1)));

        assertThat(receivedBy(subscriber)).containsExactly(matches.split(" "));
    }

    /** MQTT-3.8.4-6, MQTT-3.9.3-1. */
    @Test
    void aRefusedFilterFailsAloneAndInItsPlace() {
        assertThat(far(hello("s")).trySubscribe(new Properties(), 1, "wide/#", "wide/" + topic, "$share/g/wide/#"))
                .containsExactly(0x80, 1, 0x80);
    }

    /** MQTT-4.7.2-1. */
    @Test
    void aLeadingWildcardDoesNotMatchADollarTopic() {
        RawClient wide = subscriber("#", 1 | NO_RETAINED).subscribe("+/" + topic, 1);
        RawClient named = subscriber("$app/#", 1);

        publisher().publish(post("$app/" + topic, "dollar").qos(1));

        assertThat(named.receive().text()).isEqualTo("dollar");
        assertThat(receivedBy(wide)).doesNotContain("dollar");
    }

    /** MQTT-3.3.4-2, MQTT-3.3.4-3, MQTT-3.3.4-4. */
    @Test
    void overlappingFiltersShareOneCopyAtTheHighestQosWithAllTheirIds() {
        RawClient subscriber = far(hello("s"));
        subscriber.trySubscribe(new Properties().add(Property.SUBSCRIPTION_ID, 1), 0, topic + "/#");
        subscriber.trySubscribe(new Properties().add(Property.SUBSCRIPTION_ID, 268_435_455), 2, topic + "/+");
        subscriber.subscribe(topic + "/a", 1);

        publisher().publish(post(topic + "/a", "x").qos(2));

        Reply message = subscriber.receive();
        assertThat(message.qos()).isEqualTo(2);
        assertThat(message.all(Property.SUBSCRIPTION_ID)).containsExactlyInAnyOrder(1L, 268_435_455L);
        assertThat(receivedBy(subscriber)).isEmpty();
    }

    /** MQTT-3.8.4-3. */
    @Test
    void subscribingAgainReplacesTheSubscription() {
        RawClient subscriber = subscriber(topic, 2).subscribe(topic, 0);

        publisher().publish(post(topic, "x").qos(2));

        assertThat(subscriber.receive().qos()).isZero();
        assertThat(receivedBy(subscriber)).isEmpty();
    }

    /** MQTT-3.8.4-5, MQTT-3.8.4-6, MQTT-3.8.4-7, MQTT-3.9.3-1. */
    @Test
    void subackAnswersEachFilterInOrderAndRefusesThosePastTheLimit() {
        String[] filters = IntStream.range(0, 10)
                .mapToObj(i -> topic + "/".repeat(i == 1 ? 200 : i))
                .toArray(String[]::new);
        RawClient subscriber = far(hello("s"));

        assertThat(subscriber.trySubscribe(new Properties(), 1, filters))
                .containsExactly(1, 0x8F, 1, 1, 1, 1, 1, 1, 1, 0x97);
        assertThat(subscriber.trySubscribe(new Properties(), 1, filters[1])).containsExactly(0x8F);
    }

    /** MQTT-3.8.3-3. */
    @Test
    void noLocalLeavesOutOnlyTheClientsOwnMessages() {
        RawClient subscriber =
                subscriber(topic, 1 | NO_LOCAL).publish(post(topic, "own").qos(1));

        publisher().publish(post(topic, "other").qos(1));

        assertThat(receivedBy(subscriber)).containsExactly("other");
    }

    /** MQTT-3.10.4-1, MQTT-3.10.4-2, MQTT-3.10.4-5, MQTT-3.11.3-1. */
    @Test
    void unsubscribeRemovesOnlyTheSameFilter() {
        RawClient subscriber = subscriber(topic, 1).subscribe(topic + "/a", 1).subscribe(topic + "/b", 1);

        assertThat(subscriber.unsubscribe(topic + "/+", topic + "/a")).containsExactly(0x11, 0);
        publisher()
                .publish(post(topic + "/a", "a").qos(1))
                .publish(post(topic + "/b", "b").qos(1));

        assertThat(receivedBy(subscriber)).containsExactly("b");
    }

    /** MQTT-4.8.2-3. */
    @Test
    void eachSharedGroupGetsEachMessageOnce() {
        String shared = "$share/g/" + topic + "/jobs";
        RawClient modern = near(hello("modern")).subscribe(topic, 1).subscribe(shared, 1);
        RawClient old =
                far(hello(Version.MQTT_3_1_1, "old")).subscribe(topic, 1).subscribe(shared, 1);
        RawClient otherGroup = subscriber("$share/h/" + topic + "/+", 0);
        RawClient publisher = publisher();
        List<String> sent = IntStream.range(0, 40).mapToObj(Integer::toString).toList();

        sent.forEach(text -> publisher.publish(post(topic + "/jobs", text).qos(1)));

        List<String> first = receivedBy(modern);
        List<String> second = old.receiveUntil("end");
        assertThat(List.of(first, second)).noneMatch(List::isEmpty);
        assertThat(Stream.concat(first.stream(), second.stream())).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(Stream.generate(otherGroup::receive).limit(40))
                .allMatch(got -> got.qos() == 0)
                .extracting(Reply::text)
                .isEqualTo(sent);
    }

    @Test
    void aSharedGroupPrefersMembersThatAreOnlineAndQueuesWhenThereAreNone() {
        String shared = "$share/g/" + topic + "/jobs";
        leave(near(hello("away").persistent()).subscribe(shared, 1), brokers.near(), "away");
        RawClient online = far(hello("online")).subscribe(topic, 1).subscribe(shared, 1);
        RawClient publisher = publisher();

        IntStream.range(0, 10)
                .forEach(i -> publisher.publish(post(topic + "/jobs", "now").qos(1)));
        assertThat(receivedBy(online)).hasSize(10);
        leave(online, brokers.far(), "online");
        publisher.publish(post(topic + "/jobs", "later").qos(1));

        assertThat(near(hello("away").persistent()).receive().text()).isEqualTo("later");
    }

    /** MQTT-3.8.3-4, MQTT-4.7.1-1, MQTT-4.7.1-2, MQTT-4.8.2-1, MQTT-4.8.2-2. */
    @ParameterizedTest
    @CsvSource({
        "a/#/b, 0, TOPIC_FILTER_INVALID",
        "a+, 0, TOPIC_FILTER_INVALID",
        "$share//a, 0, TOPIC_FILTER_INVALID",
        "$share/+/a, 0, TOPIC_FILTER_INVALID",
        "$share/g, 0, TOPIC_FILTER_INVALID",
        "$share/g/a, 4, PROTOCOL_ERROR"
    })
    void anInvalidSubscriptionEndsTheConnection(String filter, int options, Reason reason) {
        far(hello("s"))
                .send(Packets.subscribe(Version.MQTT_5, 1, new Properties(), options, filter))
                .expectDisconnect(reason);
    }
}
