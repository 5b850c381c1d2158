package io.skipcast.broker.internal.mqtt.codec;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the packets that hold only ids and reason codes into words, for an operator. */
public final class PacketSummary {
    private static final int MAX_CODES = 10;
    private static final List<String> NAMES = List.of(
            ("RESERVED CONNECT CONNACK PUBLISH PUBACK PUBREC PUBREL PUBCOMP SUBSCRIBE SUBACK UNSUBSCRIBE UNSUBACK"
                            + " PINGREQ PINGRESP DISCONNECT AUTH")
                    .split(" "));

    private PacketSummary() {}

    /** Null for a CONNECT, PUBLISH, SUBSCRIBE or UNSUBSCRIBE. The packet may be malformed. */
    public static @Nullable String of(Version version, byte[] bytes, int from, int to) {
        int type = PacketType.of(bytes[from]);
        ByteBuffer in = ByteBuffer.wrap(bytes, from + 1, to - from - 1);
        try {
            readVarInt(in);
            return switch (type) {
                case PacketType.CONNECT, PacketType.PUBLISH, PacketType.SUBSCRIBE, PacketType.UNSUBSCRIBE -> null;
                case PacketType.CONNACK -> "CONNACK session-present=" + (in.get() != 0) + codes(in, 1);
                case PacketType.PUBACK, PacketType.PUBREC, PacketType.PUBREL, PacketType.PUBCOMP ->
                    NAMES.get(type) + packetId(in) + codes(in, 1);
                case PacketType.SUBACK, PacketType.UNSUBACK ->
                    NAMES.get(type) + packetId(in) + codes(skipProperties(version, in), MAX_CODES);
                default -> NAMES.get(type) + codes(in, 1);
            };
        } catch (BufferUnderflowException e) {
            return NAMES.get(type) + ", which is too short";
        }
    }

    private static String packetId(ByteBuffer in) {
        return " id=" + Short.toUnsignedInt(in.getShort());
    }

    private static ByteBuffer skipProperties(Version version, ByteBuffer in) {
        for (int left = version == Version.MQTT_5 ? readVarInt(in) : 0; left > 0; left--) {
            in.get();
        }
        return in;
    }

    private static String codes(ByteBuffer in, int limit) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < limit && in.hasRemaining(); i++) {
            int code = Byte.toUnsignedInt(in.get());
            text.append(" code=0x%02X".formatted(code));
            Stream.of(Reason.values())
                    .filter(reason -> reason.code() == code && code >= Reason.FIRST_FAILURE)
                    .forEach(reason -> text.append(" (" + reason.name().toLowerCase(Locale.ROOT) + ")"));
        }
        return text.toString();
    }

    private static int readVarInt(ByteBuffer in) {
        int value = 0;
        for (int shift = 0, digit = 0x80; digit >= 0x80; shift += 7) {
            digit = Byte.toUnsignedInt(in.get());
            value |= (digit & 0x7F) << shift;
        }
        return value;
    }
}
