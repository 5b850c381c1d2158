package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A packet from the broker.
 *
 * @param code the reason or return code
 * @param body a PUBLISH's payload, or the codes of a SUBACK or UNSUBACK
 */
public record Reply(
        int type,
        int flags,
        int packetId,
        int code,
        boolean sessionPresent,
        String topic,
        Map<Property, List<Object>> properties,
        byte[] body) {

    public static Reply parse(Version version, int firstByte, byte[] rest) {
        PacketReader in = new PacketReader().over(rest, 0, rest.length);
        int type = firstByte >> 4;
        boolean publish = type == PacketType.PUBLISH;
        boolean ack = type >= PacketType.PUBACK && type <= PacketType.PUBCOMP;
        boolean listAck = type == PacketType.SUBACK || type == PacketType.UNSUBACK;
        String topic = publish ? in.readString() : "";
        int packetId = ack || listAck || publish && (firstByte & 6) != 0 ? in.readShort() : 0;
        boolean sessionPresent = type == PacketType.CONNACK && in.readByte() == 1;
        int code = !publish && !listAck && in.remaining() > 0 ? in.readByte() : 0;
        Map<Property, List<Object>> properties = new EnumMap<>(Property.class);
        if (version == Version.MQTT_5 && (publish || in.remaining() > 0)) {
            PacketReader listed = in.slice(in.readVarInt());
            while (listed.remaining() > 0) {
                Property property = Property.withId(listed.readVarInt());
                properties.computeIfAbsent(property, key -> new ArrayList<>()).add(property.read(listed));
            }
        }
        return new Reply(
                type, firstByte & 0xF, packetId, code, sessionPresent, topic, properties, in.readBytes(in.remaining()));
    }

    public int qos() {
        return flags >> 1 & 3;
    }

    public boolean retain() {
        return (flags & 1) != 0;
    }

    public boolean duplicate() {
        return (flags & 8) != 0;
    }

    public String text() {
        return new String(body, UTF_8);
    }

    public List<Integer> codes() {
        return IntStream.range(0, body.length).mapToObj(i -> body[i] & 0xFF).toList();
    }

    /** The property's only value, or null. Numbers are {@code Long}s. */
    public Object get(Property property) {
        List<Object> values = all(property);
        assertThat(values).hasSizeLessThan(2);
        return values.isEmpty() ? null : values.get(0);
    }

    public List<Object> all(Property property) {
        return properties.getOrDefault(property, List.of());
    }
}
