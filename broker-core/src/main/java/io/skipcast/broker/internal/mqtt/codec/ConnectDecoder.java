package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Will;
import java.util.EnumSet;
import java.util.Set;

/** Reads a CONNECT packet from its flags on, once its version is known. */
final class ConnectDecoder {
    private static final int RESERVED = 0x01;
    private static final int CLEAN_START = 0x02;
    private static final int WILL = 0x04;
    private static final int WILL_QOS = 0x18;
    private static final int WILL_RETAIN = 0x20;
    private static final int PASSWORD = 0x40;
    private static final int USER = 0x80;

    private static final Set<Property> IN_CONNECT = EnumSet.of(
            Property.SESSION_EXPIRY,
            Property.RECEIVE_MAXIMUM,
            Property.MAXIMUM_PACKET_SIZE,
            Property.TOPIC_ALIAS_MAXIMUM,
            Property.REQUEST_RESPONSE_INFORMATION,
            Property.REQUEST_PROBLEM_INFORMATION,
            Property.USER_PROPERTY,
            Property.AUTHENTICATION_METHOD,
            Property.AUTHENTICATION_DATA);
    private static final Set<Property> IN_WILL = Properties.forwardedAnd(Property.MESSAGE_EXPIRY, Property.WILL_DELAY);

    private ConnectDecoder() {}

    static Connect read(PacketReader in, Version version) {
        boolean mqtt5 = version == Version.MQTT_5;
        int flags = in.readByte();
        checkFlags(flags, mqtt5);
        int keepAliveSeconds = in.readShort();
        Properties properties = mqtt5 ? Properties.read(in, IN_CONNECT) : Properties.NONE;
        if (properties.has(Property.AUTHENTICATION_DATA) && !properties.has(Property.AUTHENTICATION_METHOD)) {
            throw Violation.protocolError("authentication data comes without a method");
        }
        String clientId = in.readString();
        Will will = (flags & WILL) == 0 ? null : readWill(in, flags, mqtt5);
        String user = (flags & USER) == 0 ? null : in.readString();
        byte[] password = (flags & PASSWORD) == 0 ? null : in.readBinary();
        in.expectEnd();
        boolean cleanStart = (flags & CLEAN_START) != 0;
        return new Connect(
                version,
                clientId,
                cleanStart,
                keepAliveSeconds,
                properties.number(Property.SESSION_EXPIRY, mqtt5 || cleanStart ? 0 : ConnectRequest.NEVER_EXPIRES),
                (int) properties.number(Property.RECEIVE_MAXIMUM, 0xFFFF),
                (int) Math.min(properties.number(Property.MAXIMUM_PACKET_SIZE, Connect.ANY_SIZE), Connect.ANY_SIZE),
                (int) properties.number(Property.TOPIC_ALIAS_MAXIMUM, 0),
                properties.number(Property.REQUEST_PROBLEM_INFORMATION, 1) == 1,
                (String) properties.find(Property.AUTHENTICATION_METHOD),
                properties.userProperties(),
                will,
                user,
                properties.find(Property.AUTHENTICATION_DATA) instanceof byte[] data ? data : password);
    }

    private static void checkFlags(int flags, boolean mqtt5) {
        if ((flags & RESERVED) != 0) {
            throw Violation.malformed("the reserved flag of CONNECT is set");
        }
        if ((flags & WILL) == 0 && (flags & (WILL_QOS | WILL_RETAIN)) != 0) {
            throw Violation.malformed("a will's QoS or retain flag comes without a will");
        }
        if ((flags & WILL_QOS) == WILL_QOS) {
            throw Violation.malformed("a will has QoS 3");
        }
        if (!mqtt5 && (flags & (USER | PASSWORD)) == PASSWORD) {
            throw Violation.malformed("a password comes without a user name");
        }
    }

    private static Will readWill(PacketReader in, int flags, boolean mqtt5) {
        Properties properties = mqtt5 ? Properties.read(in, IN_WILL) : Properties.NONE;
        TopicName topic = TopicName.of(in.readBinary());
        InternalMessage message = new InternalMessage(
                topic.text(),
                topic.utf8(),
                in.readBinary(),
                (flags & WILL_QOS) >> 3,
                (flags & WILL_RETAIN) != 0,
                properties.forwarded(),
                InternalMessage.NEVER_EXPIRES);
        return new Will(message, properties.number(Property.WILL_DELAY, 0), properties.lifetimeSeconds());
    }
}
