package io.skipcast.broker.internal.mqtt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.util.List;

/** Encodes PUBLISH so that subscribers can share the bytes: the packet id and the payload are left to the caller. */
public final class PublishEncoder {
    public static final int NO_ALIAS = 0;
    public static final int NO_PACKET_ID = -1;

    /** The most that a new alias adds to a packet: its property, and a byte in each of two lengths. */
    public static final int MAX_ALIAS_BYTES = 5;

    /** The user property that holds a cursor. It comes before any of the publisher's own. */
    public static final String CURSOR = "cursor";

    private static final byte[] CURSOR_UTF8 = CURSOR.getBytes(UTF_8);
    private static final long MAX_EXPIRY_SECONDS = 0xFFFF_FFFFL;

    private PublishEncoder() {}

    /** The size of the whole packet in MQTT 5, without an alias. */
    public static int packetBytes(InternalMessage message, DeliveryOptions delivery) {
        int remaining = remainingBytes(true, message, delivery, NO_ALIAS);
        return 1 + PacketWriter.varIntBytes(remaining) + remaining;
    }

    /**
     * Writes all that comes before the payload.
     *
     * @param alias an alias that the client knows, the negative of one that this packet defines, or {@link #NO_ALIAS}
     * @param nowMillis read only if the message expires
     * @return where the packet id goes, or {@link #NO_PACKET_ID} at QoS 0
     */
    public static int writeHeader(
            PacketWriter out,
            boolean mqtt5,
            InternalMessage message,
            DeliveryOptions delivery,
            boolean duplicate,
            int alias,
            long nowMillis) {
        int qos = delivery.qos(message);
        int flags =
                (duplicate ? PacketType.DUPLICATE_FLAG : 0) | (delivery.retain(message) ? PacketType.RETAIN_FLAG : 0);
        out.writeByte(PacketType.PUBLISH << 4 | qos << 1 | flags);
        out.writeVarInt(remainingBytes(mqtt5, message, delivery, alias));
        if (alias > 0) {
            out.writeShort(0);
        } else {
            out.writeBinary(message.topicUtf8());
        }
        int packetIdAt = NO_PACKET_ID;
        if (qos > 0) {
            packetIdAt = out.size();
            out.writeShort(0);
        }
        if (mqtt5) {
            writeProperties(out, message, delivery, alias, nowMillis);
        }
        return packetIdAt;
    }

    private static void writeProperties(
            PacketWriter out, InternalMessage message, DeliveryOptions delivery, int alias, long nowMillis) {
        out.writeVarInt(propertyBytes(message, delivery, alias));
        if (message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES) {
            long secondsLeft = (message.expiresAtMillis() - nowMillis + 999) / 1000;
            out.writeByte(Property.MESSAGE_EXPIRY.id())
                    .writeInt(Math.max(0, Math.min(secondsLeft, MAX_EXPIRY_SECONDS)));
        }
        if (alias != NO_ALIAS) {
            out.writeByte(Property.TOPIC_ALIAS.id()).writeShort(Math.abs(alias));
        }
        List<Integer> ids = delivery.subscriptionIds();
        for (int i = 0; i < ids.size(); i++) {
            out.writeByte(Property.SUBSCRIPTION_ID.id()).writeVarInt(ids.get(i));
        }
        String cursor = message.cursor();
        if (cursor != null) {
            out.writeByte(Property.USER_PROPERTY.id());
            out.writeBinary(CURSOR_UTF8);
            out.writeBinary(cursor.getBytes(UTF_8));
        }
        out.writeBytes(message.properties());
    }

    private static int remainingBytes(boolean mqtt5, InternalMessage message, DeliveryOptions delivery, int alias) {
        int bytes = 2 + (alias > 0 ? 0 : message.topicUtf8().length);
        bytes += (delivery.qos(message) > 0 ? 2 : 0) + message.payload().length;
        if (mqtt5) {
            int properties = propertyBytes(message, delivery, alias);
            bytes += PacketWriter.varIntBytes(properties) + properties;
        }
        return bytes;
    }

    private static int propertyBytes(InternalMessage message, DeliveryOptions delivery, int alias) {
        int bytes = message.properties().length + (alias == NO_ALIAS ? 0 : 3);
        bytes += message.expiresAtMillis() == InternalMessage.NEVER_EXPIRES ? 0 : 5;
        String cursor = message.cursor();
        bytes += cursor == null ? 0 : 5 + CURSOR_UTF8.length + cursor.length();
        List<Integer> ids = delivery.subscriptionIds();
        for (int i = 0; i < ids.size(); i++) {
            bytes += 1 + PacketWriter.varIntBytes(ids.get(i));
        }
        return bytes;
    }
}
