package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A random, valid byte stream from a client, and what it should decode to. */
final class Conversation {
    private static final List<String> WORDS =
            List.of("a", "scores", "", " ", "é", "\uFEFF", "\uFFFD", "日本", "😀", "$x");

    /** On both sides of each size at which the remaining length grows a byte. */
    private static final List<Integer> PAYLOAD_BYTES = List.of(0, 1, 100, 127, 128, 16_370, 16_384);

    final Version version;
    final List<Object> expected = new ArrayList<>();

    private final Random random;
    private final boolean mqtt5;
    private final PacketWriter stream = new PacketWriter(1024);
    private final Map<Integer, String> aliases = new HashMap<>();

    Conversation(Random random) {
        this.random = random;
        version = pick(List.of(Version.values()));
        mqtt5 = version == Version.MQTT_5;
        connect();
        for (int i = random.nextInt(12); i > 0; i--) {
            pick(List.<Runnable>of(this::publish, this::publish, this::ack, this::subscribe, this::unsubscribe))
                    .run();
        }
        add(Packets.PINGREQ, "ping");
        if (mqtt5) {
            long expiry = fourBytes();
            add(Packets.disconnect(4, new Properties().add(Property.SESSION_EXPIRY, expiry)), List.of(true, expiry));
        } else {
            add(Packets.DISCONNECT, List.of(false, PacketHandler.EXPIRY_UNCHANGED));
        }
    }

    byte[] bytes() {
        return stream.toBytes();
    }

    private void connect() {
        String clientId = pick(WORDS);
        int keepAlive = random.nextInt(0x10000);
        long expiry = fourBytes();
        int receiveMaximum = packetId();
        InternalMessage will = InternalMessage.of(topic(), new byte[] {1, 2}, random.nextInt(3), true);
        Packets.Hello hello = Packets.hello(version, clientId)
                .resuming()
                .keepAlive(keepAlive)
                .with(Property.SESSION_EXPIRY, expiry)
                .with(Property.RECEIVE_MAXIMUM, receiveMaximum)
                .with(Property.MAXIMUM_PACKET_SIZE, 0xFFFF_FFFFL)
                .will(Packets.post(will.topic(), will.payload())
                        .qos(will.qos())
                        .retained()
                        .with(Property.WILL_DELAY, 7))
                .login("ann", "secret");
        add(
                hello.bytes(),
                new Connect(
                        version,
                        clientId,
                        false,
                        keepAlive,
                        mqtt5 ? expiry : ConnectRequest.NEVER_EXPIRES,
                        mqtt5 ? receiveMaximum : 0xFFFF,
                        Connect.ANY_SIZE,
                        0,
                        true,
                        null,
                        List.of(),
                        new Will(will, mqtt5 ? 7 : 0, Will.UNLIMITED),
                        "ann",
                        "secret".getBytes(UTF_8)));
    }

    private void publish() {
        byte[] payload = new byte[pick(PAYLOAD_BYTES)];
        random.nextBytes(payload);
        int qos = random.nextInt(3);
        int packetId = qos == 0 ? 0 : packetId();
        Integer alias = mqtt5 && random.nextBoolean() ? 1 + random.nextInt(2) : null;
        boolean byAlias = aliases.containsKey(alias) && random.nextBoolean();
        String topic = byAlias ? aliases.get(alias) : topic();
        if (alias != null) {
            aliases.put(alias, topic);
        }
        Packets.Post post = Packets.post(byAlias ? "" : topic, payload).qos(qos).with(Property.TOPIC_ALIAS, alias);
        byte[] properties = InternalMessage.NO_PROPERTIES;
        long expiresAt = InternalMessage.NEVER_EXPIRES;
        if (mqtt5 && random.nextBoolean()) {
            List<UserProperty> pairs = List.of(new UserProperty("k", pick(WORDS)), new UserProperty("k", "again"));
            long lifetime = Math.max(1, fourBytes());
            post.with(Property.CONTENT_TYPE, "text/plain").with(Property.MESSAGE_EXPIRY, lifetime);
            pairs.forEach(pair -> post.with(Property.USER_PROPERTY, pair));
            properties = new MessageProperties(false, "text/plain", null, null, pairs).encode();
            expiresAt = Decoded.NOW_MILLIS + 1000 * lifetime;
        }
        boolean retain = random.nextBoolean();
        InternalMessage message =
                new InternalMessage(topic, topic.getBytes(UTF_8), payload, qos, retain, properties, expiresAt);
        add((retain ? post.retained() : post).bytes(version, packetId), new Decoded.Published(message, packetId));
    }

    private void ack() {
        int type = PacketType.PUBACK + random.nextInt(4);
        int packetId = packetId();
        add(Packets.ack(type, packetId), List.of(type, packetId, false));
    }

    private void subscribe() {
        int packetId = packetId();
        int qos = random.nextInt(3);
        int handling = mqtt5 ? random.nextInt(3) : 0;
        int subscriptionId = mqtt5 ? 1 + random.nextInt((1 << 28) - 1) : 0;
        String[] filters = {topic() + "/#", "$share/g/+/" + topic(), "$with/a=b/$share/g/" + topic()};
        Properties properties = new Properties()
                .add(Property.SUBSCRIPTION_ID, subscriptionId)
                .add(Property.USER_PROPERTY, new UserProperty("trace", "1"))
                .add(Property.USER_PROPERTY, new UserProperty("from", "10 m"));
        List<SubscribeOptions> subscriptions = Stream.of(filters)
                .map(filter -> new SubscribeOptions(
                        Filter.parse(filter.replace("$with/a=b/", "")),
                        qos,
                        false,
                        mqtt5,
                        SubscribeOptions.SendRetained.values()[handling],
                        subscriptionId,
                        ((filter.startsWith("$with") ? "a=b&" : "") + (mqtt5 ? "from=10+m" : "")).replaceAll("&$", "")))
                .toList();
        int options = qos | (mqtt5 ? 8 : 0) | handling << 4;
        add(Packets.subscribe(version, packetId, properties, options, filters), List.of(packetId, subscriptions));
    }

    private void unsubscribe() {
        int packetId = packetId();
        String filter = topic() + "/+";
        add(Packets.unsubscribe(version, packetId, filter), List.of(packetId, List.of(Filter.parse(filter))));
    }

    private void add(byte[] packet, Object decoded) {
        stream.writeBytes(packet);
        expected.add(decoded);
    }

    private String topic() {
        return pick(WORDS) + "/" + pick(WORDS);
    }

    private int packetId() {
        return 1 + random.nextInt(0xFFFF);
    }

    private long fourBytes() {
        return pick(List.of(0L, 1L, 0x8000_0000L, 0xFFFF_FFFFL));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
