package io.skipcast.broker.internal.mqtt.codec;

/** The packet types, as the high four bits of a packet's first byte give them. */
public final class PacketType {
    public static final int CONNECT = 1;
    public static final int CONNACK = 2;
    public static final int PUBLISH = 3;
    public static final int PUBACK = 4;
    public static final int PUBREC = 5;
    public static final int PUBREL = 6;
    public static final int PUBCOMP = 7;
    public static final int SUBSCRIBE = 8;
    public static final int SUBACK = 9;
    public static final int UNSUBSCRIBE = 10;
    public static final int UNSUBACK = 11;
    public static final int PINGREQ = 12;
    public static final int PINGRESP = 13;
    public static final int DISCONNECT = 14;
    public static final int AUTH = 15;

    static final int RETAIN_FLAG = 1;
    static final int DUPLICATE_FLAG = 8;

    private PacketType() {}

    public static int of(byte firstByte) {
        return (firstByte & 0xFF) >> 4;
    }

    /** The low four bits of the first byte, which are fixed for every type but PUBLISH. */
    public static int flags(int type) {
        return type == PUBREL || type == SUBSCRIBE || type == UNSUBSCRIBE ? 2 : 0;
    }
}
