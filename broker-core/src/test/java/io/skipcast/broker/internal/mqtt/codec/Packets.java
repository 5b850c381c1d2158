package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.stream.Stream;

/** Builds the packets that a client sends, valid or not. */
public final class Packets {
    public static final byte[] PINGREQ = hex("c0 00");
    public static final byte[] DISCONNECT = hex("e0 00");

    private Packets() {}

    public static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    public static byte[] join(byte[]... packets) {
        PacketWriter out = new PacketWriter(64);
        Stream.of(packets).forEach(out::writeBytes);
        return out.toBytes();
    }

    public static Hello hello(Version version, String clientId) {
        return new Hello(version, clientId);
    }

    public static Post post(String topic, String payload) {
        return new Post(topic, payload.getBytes(UTF_8));
    }

    public static Post post(String topic, byte[] payload) {
        return new Post(topic, payload);
    }

    public static byte[] ack(int type, int packetId) {
        return packet(type << 4 | PacketType.flags(type), body().writeShort(packetId));
    }

    public static byte[] subscribe(
            Version version, int packetId, Properties properties, int options, String... filters) {
        PacketWriter body = properties(body().writeShort(packetId), version, properties);
        Stream.of(filters).forEach(filter -> body.writeString(filter).writeByte(options));
        return packet(0x82, body);
    }

    public static byte[] unsubscribe(Version version, int packetId, String... filters) {
        PacketWriter body = properties(body().writeShort(packetId), version, new Properties());
        Stream.of(filters).forEach(body::writeString);
        return packet(0xA2, body);
    }

    public static byte[] disconnect(int reason, Properties properties) {
        return packet(0xE0, properties(body().writeByte(reason), Version.MQTT_5, properties));
    }

    /** A CONNECT. It starts clean, with no keep-alive. */
    public static final class Hello {
        private final Version version;
        private final String clientId;
        private final Properties properties = new Properties();
        private int flags = 0x02;
        private int keepAliveSeconds;
        private Post will;
        private String user;
        private String password;

        private Hello(Version version, String clientId) {
            this.version = version;
            this.clientId = clientId;
        }

        public Version version() {
            return version;
        }

        public Hello with(Property property, Object value) {
            properties.add(property, value);
            return this;
        }

        public Hello resuming() {
            flags &= ~0x02;
            return this;
        }

        /** Resumes any session, and keeps it for an hour. */
        public Hello persistent() {
            return resuming().with(Property.SESSION_EXPIRY, 3600);
        }

        public Hello keepAlive(int seconds) {
            keepAliveSeconds = seconds;
            return this;
        }

        public Hello will(Post message) {
            will = message;
            flags |= 0x04 | message.qos << 3 | (message.retain ? 0x20 : 0);
            return this;
        }

        public Hello login(String name, String secret) {
            user = name;
            password = secret;
            flags |= 0xC0;
            return this;
        }

        public byte[] bytes() {
            PacketWriter body = body().writeString(version.protocolName()).writeByte(version.level());
            properties(body.writeByte(flags).writeShort(keepAliveSeconds), version, properties)
                    .writeString(clientId);
            if (will != null) {
                properties(body, version, will.properties)
                        .writeString(will.topic)
                        .writeBinary(will.payload);
            }
            return packet(0x10, user == null ? body : body.writeString(user).writeString(password));
        }
    }

    /** A PUBLISH, or a will. */
    public static final class Post {
        private final String topic;
        private final byte[] payload;
        private final Properties properties = new Properties();
        private int qos;
        private boolean retain;
        private boolean duplicate;

        private Post(String topic, byte[] payload) {
            this.topic = topic;
            this.payload = payload;
        }

        public int qos() {
            return qos;
        }

        public Post qos(int level) {
            qos = level;
            return this;
        }

        public Post retained() {
            retain = true;
            return this;
        }

        public Post duplicate() {
            duplicate = true;
            return this;
        }

        public Post with(Property property, Object value) {
            properties.add(property, value);
            return this;
        }

        public byte[] bytes(Version version, int packetId) {
            PacketWriter body = body().writeString(topic);
            properties(qos == 0 ? body : body.writeShort(packetId), version, properties)
                    .writeBytes(payload);
            return packet(0x30 | (duplicate ? 8 : 0) | qos << 1 | (retain ? 1 : 0), body);
        }
    }

    private static PacketWriter body() {
        return new PacketWriter(64);
    }

    private static PacketWriter properties(PacketWriter out, Version version, Properties properties) {
        byte[] encoded = properties.encode();
        return version == Version.MQTT_5 ? out.writeVarInt(encoded.length).writeBytes(encoded) : out;
    }

    private static byte[] packet(int firstByte, PacketWriter body) {
        return body().writeByte(firstByte)
                .writeVarInt(body.size())
                .writeBytes(body.toBytes())
                .toBytes();
    }
}
