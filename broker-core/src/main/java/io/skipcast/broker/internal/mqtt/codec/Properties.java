package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.model.Will;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The properties of one packet, in their order. */
public final class Properties {
    /** Those that travel with a message from its publisher to its subscribers. */
    static final Set<Property> FORWARDED = EnumSet.of(
            Property.PAYLOAD_FORMAT,
            Property.CONTENT_TYPE,
            Property.RESPONSE_TOPIC,
            Property.CORRELATION_DATA,
            Property.USER_PROPERTY);

    static final Properties NONE = new Properties(List.of());

    private static final Set<Property> NEVER_ZERO =
            EnumSet.of(Property.SUBSCRIPTION_ID, Property.RECEIVE_MAXIMUM, Property.MAXIMUM_PACKET_SIZE);

    private final List<Entry> entries;

    private record Entry(Property property, Object value) {}

    public Properties() {
        this(new ArrayList<>());
    }

    private Properties(List<Entry> entries) {
        this.entries = entries;
    }

    static Set<Property> forwardedAnd(Property first, Property second) {
        Set<Property> properties = EnumSet.of(first, second);
        properties.addAll(FORWARDED);
        return properties;
    }

    /** Reads a length and that many bytes of properties. */
    static Properties read(PacketReader in, Set<Property> allowed) {
        int length = in.readVarInt();
        return length == 0 ? NONE : readAll(in.slice(length), allowed);
    }

    static Properties readAll(PacketReader in, Set<Property> allowed) {
        Properties properties = new Properties();
        Set<Property> seen = EnumSet.noneOf(Property.class);
        while (in.remaining() > 0) {
            Property property = Property.withId(in.readVarInt());
            if (!allowed.contains(property)) {
                throw Violation.malformed(property + " does not belong in this packet");
            }
            if (!seen.add(property) && property != Property.USER_PROPERTY) {
                throw Violation.protocolError(property + " appears twice");
            }
            Object value = property.read(in);
            if (NEVER_ZERO.contains(property) && value.equals(0L)) {
                throw Violation.protocolError(property + " cannot be 0");
            }
            if (property == Property.RESPONSE_TOPIC && Topics.nameProblem((String) value) != null) {
                throw Violation.protocolError("the response topic is not a topic name");
            }
            properties.add(property, value);
        }
        return properties;
    }

    /** Adds a number, a string, a byte array or a {@link UserProperty}, as the property requires. Null adds nothing. */
    public Properties add(Property property, @Nullable Object value) {
        if (value != null) {
            entries.add(new Entry(property, value));
        }
        return this;
    }

    boolean has(Property property) {
        return find(property) != null;
    }

    long number(Property property, long absent) {
        return find(property) instanceof Number number ? number.longValue() : absent;
    }

    @Nullable
    Object find(Property property) {
        for (int i = 0; i < entries.size(); i++) {
            if (entries.get(i).property == property) {
                return entries.get(i).value;
            }
        }
        return null;
    }

    /** A message's lifetime, or {@link Will#UNLIMITED}. One of 0 would reach nobody, so it counts as a second. */
    long lifetimeSeconds() {
        return find(Property.MESSAGE_EXPIRY) instanceof Long seconds ? Math.max(1, seconds) : Will.UNLIMITED;
    }

    List<UserProperty> userProperties() {
        return entries.stream()
                .filter(entry -> entry.property == Property.USER_PROPERTY)
                .map(entry -> (UserProperty) entry.value)
                .toList();
    }

    /** The forwarded properties, as {@link InternalMessage#properties()} holds them. */
    byte[] forwarded() {
        return encode(FORWARDED::contains);
    }

    /** All the properties, without the length that goes before them. */
    public byte[] encode() {
        return encode(property -> true);
    }

    private byte[] encode(Predicate<Property> wanted) {
        if (entries.isEmpty()) {
            return InternalMessage.NO_PROPERTIES;
        }
        PacketWriter out = new PacketWriter(64);
        for (Entry entry : entries) {
            if (wanted.test(entry.property)) {
                entry.property.write(out, entry.value);
            }
        }
        return out.size() == 0 ? InternalMessage.NO_PROPERTIES : out.toBytes();
    }
}
