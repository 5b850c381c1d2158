package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An MQTT 5 client that reads only when a test says so, and keeps the cursor of what it has read. */
final class Replayer implements AutoCloseable {
    final RawClient client;
    final List<Reply> messages = new ArrayList<>();
    String cursor;

    Replayer(int port, Packets.Hello hello) {
        client = RawClient.open(port).connect(hello);
    }

    static Replayer on(Rig rig, Broker broker) {
        return on(rig, broker, hello());
    }

    static Replayer on(Rig rig, Broker broker, Packets.Hello hello) {
        return rig.own(new Replayer(broker.port(Port.MQTT).orElseThrow(), hello));
    }

    static Packets.Hello hello() {
        return Packets.hello(Version.MQTT_5, Rig.unique("replayer"));
    }

    static String cursorOf(Reply packet) {
        return packet.all(Property.USER_PROPERTY).stream()
                .map(UserProperty.class::cast)
                .filter(pair -> pair.name().equals("cursor"))
                .map(UserProperty::value)
                .findFirst()
                .orElse(null);
    }

    /** Sends {@code from} as a user property, and gives the SUBACK. What comes before that is passed over. */
    Reply ask(String from, int qos, String... filters) {
        Properties properties = new Properties().add(Property.USER_PROPERTY, new UserProperty("from", from));
        client.send(Packets.subscribe(Version.MQTT_5, 1, properties, qos, filters));
        return Stream.generate(client::next)
                .filter(reply -> reply.type() == PacketType.SUBACK)
                .findFirst()
                .orElseThrow();
    }

    Replayer from(String from, String filter) {
        Reply answer = ask(from, 1, filter);
        assertThat(answer.codes()).as("%s", answer).containsExactly(1);
        cursor = cursorOf(answer);
        return this;
    }

    /** The reason code in hexadecimal, and the reason string. */
    String refusal(String from, String filter) {
        Reply answer = ask(from, 1, filter);
        return Integer.toHexString(answer.codes().get(0)) + " " + answer.get(Property.REASON_STRING);
    }

    /** The next messages, as {@code topic=payload}. */
    List<String> take(int count) {
        List<String> taken = new ArrayList<>();
        while (taken.size() < count) {
            Reply message = client.receive();
            messages.add(message);
            cursor = cursorOf(message);
            taken.add(message.topic() + "=" + message.text());
        }
        return taken;
    }

    /** The payloads that it has read on a topic, in order. */
    List<String> payloads(String topic) {
        return messages.stream()
                .filter(message -> message.topic().equals(topic))
                .map(Reply::text)
                .toList();
    }

    @Override
    public void close() {
        client.close();
    }
}
