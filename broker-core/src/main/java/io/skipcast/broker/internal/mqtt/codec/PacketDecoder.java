package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes the packets of one client, and throws a {@link Violation} at the first that the protocol forbids. */
public final class PacketDecoder {
    public static final int INCOMPLETE = -1;

    private static final int MAX_HEADER_BYTES = 5;
    /** In the protocol level, by which a Mosquitto bridge asks MQTT 3 for No Local and Retain As Published. */
    private static final int BRIDGE_FLAG = 0x80;

    private static final TopicName NO_TOPIC = new TopicName("", new byte[0]);
    private static final Set<Property> IN_PUBLISH =
            Properties.forwardedAnd(Property.MESSAGE_EXPIRY, Property.TOPIC_ALIAS);
    private static final Set<Property> IN_ACK = EnumSet.of(Property.REASON_STRING, Property.USER_PROPERTY);
    private static final Set<Property> IN_SUBSCRIBE = EnumSet.of(Property.SUBSCRIPTION_ID, Property.USER_PROPERTY);
    private static final Set<Property> IN_UNSUBSCRIBE = EnumSet.of(Property.USER_PROPERTY);
    private static final Set<Property> IN_DISCONNECT = EnumSet.of(
            Property.SESSION_EXPIRY, Property.REASON_STRING, Property.USER_PROPERTY, Property.SERVER_REFERENCE);
    private static final Set<Property> IN_AUTH = EnumSet.of(
            Property.AUTHENTICATION_METHOD,
            Property.AUTHENTICATION_DATA,
            Property.REASON_STRING,
            Property.USER_PROPERTY);
    private static final Set<Integer> PUBLISH_ANSWERS = Set.of(0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99);
    private static final Set<Integer> RELEASE_ANSWERS = Set.of(0x92);
    private static final String WITH = "$with/";

    /** A packet's user properties apply to each of its filters, which would multiply their cost. */
    private static final int MAX_QUERY_CHARS = 1 << 20;

    private static final int DISCONNECT_WITH_WILL = 0x04;
    private static final int REAUTHENTICATE = 0x19;
    private static final int LAST_REASON = 0xA2;

    private final PacketHandler handler;
    private final int topicAliasMaximum;
    private final LongSupplier clockMillis;
    private Version version = Version.MQTT_3_1_1;
    private boolean connectSeen;
    private boolean bridge;
    private TopicName lastTopic = NO_TOPIC;
    private @Nullable Map<Long, TopicName> aliases;

    public PacketDecoder(PacketHandler handler, int topicAliasMaximum, LongSupplier clockMillis) {
        this.handler = handler;
        this.topicAliasMaximum = topicAliasMaximum;
        this.clockMillis = clockMillis;
    }

    /** The version in which to answer: that of the CONNECT as soon as it shows, even if the rest of it is broken. */
    public Version version() {
        return version;
    }

    public boolean connectSeen() {
        return connectSeen;
    }

    /** The size of the packet that starts at {@code from}, or {@link #INCOMPLETE} until its fixed header is there. */
    public int packetBytes(byte[] bytes, int from, int to) {
        if (connectSeen == (PacketType.of(bytes[from]) == PacketType.CONNECT)) {
            throw Violation.protocolError(connectSeen ? "a second CONNECT" : "the first packet is not CONNECT");
        }
        int length = 0;
        for (int i = 1; from + i < to; i++) {
            length |= (bytes[from + i] & 0x7F) << 7 * (i - 1);
            if (bytes[from + i] >= 0) {
                return 1 + i + length;
            }
            if (i + 1 == MAX_HEADER_BYTES) {
                throw Violation.malformed("the remaining length has more than four bytes");
            }
        }
        return INCOMPLETE;
    }

    /** Decodes one packet, measured by {@link #packetBytes}, that fills the reader. */
    public void decode(PacketReader in) {
        int first = in.readByte();
        in.readVarInt();
        int type = first >> 4;
        if (type == PacketType.PUBLISH) {
            publish(in, first);
            return;
        }
        int expected = PacketType.flags(type);
        boolean resentBy31 = version == Version.MQTT_3_1 && expected != 0;
        if ((first & 0xF & ~(resentBy31 ? PacketType.DUPLICATE_FLAG : 0)) != expected) {
            throw Violation.malformed("packet type " + type + " has the wrong flags");
        }
        switch (type) {
            case PacketType.CONNECT -> {
                connectSeen = true;
                String protocol = in.readString();
                int level = in.readByte();
                bridge = (level & BRIDGE_FLAG) != 0;
                version = Version.of(protocol, level & ~BRIDGE_FLAG);
                handler.connect(ConnectDecoder.read(in, version));
            }
            case PacketType.PUBACK, PacketType.PUBREC -> acknowledge(in, type, PUBLISH_ANSWERS);
            case PacketType.PUBREL, PacketType.PUBCOMP -> acknowledge(in, type, RELEASE_ANSWERS);
            case PacketType.SUBSCRIBE -> subscribe(in);
            case PacketType.UNSUBSCRIBE -> unsubscribe(in);
            case PacketType.PINGREQ -> {
                in.expectEnd();
                handler.ping();
            }
            case PacketType.DISCONNECT -> disconnect(in);
            case PacketType.AUTH -> auth(in);
            case 0 -> throw Violation.malformed("packet type 0 is reserved");
            default -> throw Violation.protocolError("packet type " + type + " is not expected from a client");
        }
    }

    private void publish(PacketReader in, int first) {
        int qos = first >> 1 & 3;
        if (qos == 3) {
            throw Violation.malformed("a PUBLISH has QoS 3");
        }
        if (qos == 0 && (first & PacketType.DUPLICATE_FLAG) != 0) {
            throw Violation.malformed("a PUBLISH at QoS 0 is marked as a duplicate");
        }
        byte[] name = in.readBinary(lastTopic.utf8());
        int packetId = qos == 0 ? 0 : packetId(in);
        Properties properties = properties(in, IN_PUBLISH);
        TopicName topic = topic(name, properties);
        long lifetimeSeconds = properties.lifetimeSeconds();
        InternalMessage message = new InternalMessage(
                topic.text(),
                topic.utf8(),
                in.readBytes(in.remaining()),
                qos,
                (first & PacketType.RETAIN_FLAG) != 0,
                properties.forwarded(),
                lifetimeSeconds == Will.UNLIMITED
                        ? InternalMessage.NEVER_EXPIRES
                        : clockMillis.getAsLong() + 1000 * lifetimeSeconds);
        handler.publish(message, packetId);
    }

    private TopicName topic(byte[] name, Properties properties) {
        if (name.length > 0 && name != lastTopic.utf8()) {
            lastTopic = TopicName.of(name);
        }
        if (properties.find(Property.TOPIC_ALIAS) instanceof Long alias) {
            return aliased(alias, name.length > 0);
        }
        if (name.length == 0) {
            throw Violation.protocolError("a PUBLISH has neither a topic nor an alias");
        }
        return lastTopic;
    }

    private TopicName aliased(Long alias, boolean defines) {
        if (alias == 0 || alias > topicAliasMaximum) {
            throw new Violation(Reason.TOPIC_ALIAS_INVALID, "a topic alias must be from 1 to " + topicAliasMaximum);
        }
        if (aliases == null) {
            aliases = new HashMap<>();
        }
        if (defines) {
            aliases.put(alias, lastTopic);
        }
        TopicName topic = aliases.get(alias);
        if (topic == null) {
            throw Violation.protocolError("topic alias " + alias + " was never defined");
        }
        return topic;
    }

    private void acknowledge(PacketReader in, int type, Set<Integer> otherReasons) {
        int packetId = packetId(in);
        int reason = optionalReason(in);
        if (reason != 0 && !otherReasons.contains(reason)) {
            throw Violation.protocolError("reason code " + reason + " does not belong in packet type " + type);
        }
        optionalProperties(in, IN_ACK);
        handler.acknowledge(type, packetId, reason >= Reason.FIRST_FAILURE);
    }

    private void subscribe(PacketReader in) {
        int packetId = packetId(in);
        Properties properties = properties(in, IN_SUBSCRIBE);
        int subscriptionId = (int) properties.number(Property.SUBSCRIPTION_ID, 0);
        String shared = properties.has(Property.USER_PROPERTY) ? query(properties) : "";
        List<SubscribeOptions> subscriptions = new ArrayList<>();
        long queryChars = 0;
        while (in.remaining() > 0) {
            String text = in.readString();
            String own = text.startsWith(WITH) ? text.substring(WITH.length(), queryEnd(text)) : "";
            String query = own.isEmpty() ? shared : shared.isEmpty() ? own : own + "&" + shared;
            subscriptions.add(subscription(filter(text), in.readByte(), subscriptionId, query));
            queryChars += query.length();
            if (queryChars > MAX_QUERY_CHARS) {
                throw new Violation(
                        Reason.QUOTA_EXCEEDED, "the options of a SUBSCRIBE's filters are over 1 MiB in all");
            }
        }
        if (subscriptions.isEmpty()) {
            throw Violation.protocolError("a SUBSCRIBE has no filter");
        }
        handler.subscribe(packetId, subscriptions);
    }

    /** The user properties that are options. The others are the application's own. */
    private static String query(Properties properties) {
        String query = properties.userProperties().stream()
                .filter(pair -> FilterOptions.NAMES.contains(pair.name()))
                .map(pair -> FilterOptions.pair(pair.name(), pair.value()))
                .collect(Collectors.joining("&"));
        // Each subscription keeps it, and joining makes a new empty string every time.
        return query.isEmpty() ? "" : query;
    }

    private SubscribeOptions subscription(Filter filter, int options, int subscriptionId, String query) {
        if ((options & (version == Version.MQTT_5 ? 0xC0 : 0xFC)) != 0) {
            throw Violation.malformed("reserved bits of a subscription's options are set");
        }
        int qos = options & 3;
        boolean noLocal = (options & 4) != 0;
        int retainHandling = options >> 4;
        if (qos == 3 || retainHandling == 3) {
            throw Violation.protocolError("a subscription's QoS or Retain Handling is 3");
        }
        if (noLocal && filter.shared()) {
            throw Violation.protocolError("a shared subscription cannot be No Local");
        }
        return new SubscribeOptions(
                filter,
                qos,
                noLocal || (bridge && !filter.shared()),
                (options & 8) != 0 || bridge,
                SubscribeOptions.SendRetained.values()[retainHandling],
                subscriptionId,
                query);
    }

    private void unsubscribe(PacketReader in) {
        int packetId = packetId(in);
        properties(in, IN_UNSUBSCRIBE);
        List<Filter> filters = new ArrayList<>();
        while (in.remaining() > 0) {
            filters.add(filter(in.readString()));
        }
        if (filters.isEmpty()) {
            throw Violation.protocolError("an UNSUBSCRIBE has no filter");
        }
        handler.unsubscribe(packetId, filters);
    }

    private void disconnect(PacketReader in) {
        int reason = optionalReason(in);
        if (reason != 0 && reason != DISCONNECT_WITH_WILL && (reason < Reason.FIRST_FAILURE || reason > LAST_REASON)) {
            throw Violation.protocolError("reason code " + reason + " does not belong in DISCONNECT");
        }
        Properties properties = optionalProperties(in, IN_DISCONNECT);
        handler.disconnect(reason != 0, properties.number(Property.SESSION_EXPIRY, PacketHandler.EXPIRY_UNCHANGED));
    }

    private void auth(PacketReader in) {
        if (optionalReason(in) != REAUTHENTICATE) {
            throw Violation.protocolError("AUTH is not expected, except for MQTT 5's re-authentication");
        }
        Properties properties = optionalProperties(in, IN_AUTH);
        if (!(properties.find(Property.AUTHENTICATION_METHOD) instanceof String method)) {
            throw Violation.protocolError("an AUTH has no method");
        }
        handler.reauthenticate(
                method, properties.find(Property.AUTHENTICATION_DATA) instanceof byte[] data ? data : new byte[0]);
    }

    private Properties properties(PacketReader in, Set<Property> allowed) {
        return version == Version.MQTT_5 ? Properties.read(in, allowed) : Properties.NONE;
    }

    private int optionalReason(PacketReader in) {
        return version == Version.MQTT_5 && in.remaining() > 0 ? in.readByte() : 0;
    }

    /** Reads the properties that may end a packet. */
    private Properties optionalProperties(PacketReader in, Set<Property> allowed) {
        Properties properties = in.remaining() > 0 ? properties(in, allowed) : Properties.NONE;
        in.expectEnd();
        return properties;
    }

    private static int packetId(PacketReader in) {
        int packetId = in.readShort();
        if (packetId == 0) {
            throw Violation.protocolError("a packet id is 0");
        }
        return packetId;
    }

    private static int queryEnd(String text) {
        int slash = text.indexOf('/', WITH.length());
        if (slash < 0) {
            throw new Violation(Reason.TOPIC_FILTER_INVALID, "a filter with options reads $with/OPTIONS/FILTER");
        }
        return slash;
    }

    /** Leaves out any options. */
    private static Filter filter(String text) {
        try {
            return Filter.parse(text.startsWith(WITH) ? text.substring(queryEnd(text) + 1) : text);
        } catch (IllegalArgumentException e) {
            throw new Violation(Reason.TOPIC_FILTER_INVALID, String.valueOf(e.getMessage()));
        }
    }
}
