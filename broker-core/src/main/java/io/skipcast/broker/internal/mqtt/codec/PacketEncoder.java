package io.skipcast.broker.internal.mqtt.codec;

/** Encodes the packets that the broker sends, other than PUBLISH. What MQTT 3 has no room for is left out there. */
public final class PacketEncoder {
    private PacketEncoder() {}

    /** Writes nothing for a refusal that MQTT 3 answers by closing the connection. */
    public static void connack(
            PacketWriter out, Version version, Reason reason, boolean sessionPresent, Properties properties) {
        if (version == Version.MQTT_5) {
            byte[] encoded = properties.encode();
            header(out, PacketType.CONNACK, 2 + sized(encoded));
            out.writeByte(sessionPresent ? 1 : 0).writeByte(reason.inConnack().code());
            out.writeVarInt(encoded.length).writeBytes(encoded);
        } else if (reason.returnCode() != Reason.NO_RETURN_CODE) {
            header(out, PacketType.CONNACK, 2);
            out.writeByte(sessionPresent && version != Version.MQTT_3_1 ? 1 : 0).writeByte(reason.returnCode());
        }
    }

    /** A PUBACK, PUBREC, PUBREL or PUBCOMP that reports success, which is the same in every version. */
    public static void ack(PacketWriter out, int type, int packetId) {
        header(out, type, 2);
        out.writeShort(packetId);
    }

    public static void ack(
            PacketWriter out, Version version, int type, int packetId, Reason reason, Properties properties) {
        if (version != Version.MQTT_5) {
            ack(out, type, packetId);
            return;
        }
        byte[] encoded = properties.encode();
        header(out, type, 3 + sized(encoded));
        out.writeShort(packetId).writeByte(reason.code());
        out.writeVarInt(encoded.length).writeBytes(encoded);
    }

    /** Each code is a granted QoS or a {@link Reason#code()}. */
    public static void suback(PacketWriter out, Version version, int packetId, int[] codes, Properties properties) {
        listAck(out, version, PacketType.SUBACK, packetId, codes, properties);
    }

    public static void unsuback(PacketWriter out, Version version, int packetId, int[] codes) {
        listAck(
                out,
                version,
                PacketType.UNSUBACK,
                packetId,
                version == Version.MQTT_5 ? codes : new int[0],
                Properties.NONE);
    }

    /** Says that a re-authentication has succeeded. */
    public static void auth(PacketWriter out, String method) {
        byte[] encoded =
                new Properties().add(Property.AUTHENTICATION_METHOD, method).encode();
        header(out, PacketType.AUTH, 1 + sized(encoded));
        out.writeByte(Reason.SUCCESS.code()).writeVarInt(encoded.length).writeBytes(encoded);
    }

    public static void pingresp(PacketWriter out) {
        header(out, PacketType.PINGRESP, 0);
    }

    /** Writes nothing in MQTT 3, where a server only closes the connection. */
    public static void disconnect(PacketWriter out, Version version, Reason reason, Properties properties) {
        if (version == Version.MQTT_5) {
            byte[] encoded = properties.encode();
            header(out, PacketType.DISCONNECT, 1 + sized(encoded));
            out.writeByte(reason.inDisconnect().code());
            out.writeVarInt(encoded.length).writeBytes(encoded);
        }
    }

    private static void listAck(
            PacketWriter out, Version version, int type, int packetId, int[] codes, Properties properties) {
        boolean mqtt5 = version == Version.MQTT_5;
        byte[] encoded = properties.encode();
        header(out, type, 2 + (mqtt5 ? sized(encoded) : 0) + codes.length);
        out.writeShort(packetId);
        if (mqtt5) {
            out.writeVarInt(encoded.length).writeBytes(encoded);
        }
        for (int code : codes) {
            out.writeByte(mqtt5 ? code : Math.min(code, Reason.FIRST_FAILURE));
        }
    }

    private static void header(PacketWriter out, int type, int remainingBytes) {
        out.writeByte(type << 4 | PacketType.flags(type)).writeVarInt(remainingBytes);
    }

    private static int sized(byte[] properties) {
        return PacketWriter.varIntBytes(properties.length) + properties.length;
    }
}
