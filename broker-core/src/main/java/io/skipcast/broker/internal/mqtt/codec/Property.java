package io.skipcast.broker.internal.mqtt.codec;

import org.jspecify.annotations.Nullable;

/** MQTT 5's properties. */
public enum Property {
    PAYLOAD_FORMAT(0x01, Type.FLAG),
    MESSAGE_EXPIRY(0x02, Type.INT),
    CONTENT_TYPE(0x03, Type.STRING),
    RESPONSE_TOPIC(0x08, Type.STRING),
    CORRELATION_DATA(0x09, Type.BINARY),
    SUBSCRIPTION_ID(0x0B, Type.VAR_INT),
    SESSION_EXPIRY(0x11, Type.INT),
    ASSIGNED_CLIENT_ID(0x12, Type.STRING),
    SERVER_KEEP_ALIVE(0x13, Type.SHORT),
    AUTHENTICATION_METHOD(0x15, Type.STRING),
    AUTHENTICATION_DATA(0x16, Type.BINARY),
    REQUEST_PROBLEM_INFORMATION(0x17, Type.FLAG),
    WILL_DELAY(0x18, Type.INT),
    REQUEST_RESPONSE_INFORMATION(0x19, Type.FLAG),
    SERVER_REFERENCE(0x1C, Type.STRING),
    REASON_STRING(0x1F, Type.STRING),
    RECEIVE_MAXIMUM(0x21, Type.SHORT),
    TOPIC_ALIAS_MAXIMUM(0x22, Type.SHORT),
    TOPIC_ALIAS(0x23, Type.SHORT),
    USER_PROPERTY(0x26, Type.PAIR),
    MAXIMUM_PACKET_SIZE(0x27, Type.INT);

    private static final @Nullable Property[] BY_ID = new Property[MAXIMUM_PACKET_SIZE.id + 1];

    static {
        for (Property property : values()) {
            BY_ID[property.id] = property;
        }
    }

    private final int id;
    private final Type type;

    private enum Type {
        FLAG,
        SHORT,
        INT,
        VAR_INT,
        STRING,
        BINARY,
        PAIR
    }

    Property(int id, Type type) {
        this.id = id;
        this.type = type;
    }

    static Property withId(int id) {
        Property property = id < BY_ID.length ? BY_ID[id] : null;
        if (property == null) {
            throw Violation.malformed("property " + id + " is not one that a client sends");
        }
        return property;
    }

    int id() {
        return id;
    }

    /** Reads a value: a {@code Long}, a {@code String}, a {@code byte[]} or a {@link UserProperty}. */
    Object read(PacketReader in) {
        return switch (type) {
            case FLAG -> flag(in.readByte());
            case SHORT -> (long) in.readShort();
            case INT -> in.readInt();
            case VAR_INT -> (long) in.readVarInt();
            case STRING -> in.readString();
            case BINARY -> in.readBinary();
            case PAIR -> new UserProperty(in.readString(), in.readString());
        };
    }

    PacketWriter write(PacketWriter out, Object value) {
        out.writeByte(id);
        return switch (type) {
            case FLAG -> out.writeByte(((Number) value).intValue());
            case SHORT -> out.writeShort(((Number) value).intValue());
            case INT -> out.writeInt(((Number) value).longValue());
            case VAR_INT -> out.writeVarInt(((Number) value).intValue());
            case STRING -> out.writeString((String) value);
            case BINARY -> out.writeBinary((byte[]) value);
            case PAIR -> out.writeString(((UserProperty) value).name()).writeString(((UserProperty) value).value());
        };
    }

    private long flag(int value) {
        if (value > 1) {
            throw Violation.protocolError(this + " must be 0 or 1");
        }
        return value;
    }
}
