package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The MQTT 5 properties that travel with a message: the readable form of {@link InternalMessage#properties()}.
 *
 * @param utf8Payload whether the publisher marked the payload as text
 */
public record MessageProperties(
        boolean utf8Payload,
        @Nullable String contentType,
        @Nullable String responseTopic,
        byte @Nullable [] correlationData,
        List<UserProperty> userProperties) {

    public static MessageProperties decode(byte[] encoded) {
        Properties properties =
                Properties.readAll(new PacketReader().over(encoded, 0, encoded.length), Properties.FORWARDED);
        return new MessageProperties(
                properties.number(Property.PAYLOAD_FORMAT, 0) == 1,
                (String) properties.find(Property.CONTENT_TYPE),
                (String) properties.find(Property.RESPONSE_TOPIC),
                (byte[]) properties.find(Property.CORRELATION_DATA),
                properties.userProperties());
    }

    /** Throws an {@link IllegalArgumentException} that names the cause if MQTT cannot carry a value. */
    public byte[] encode() {
        String problem = responseTopic == null ? null : Topics.nameProblem(responseTopic);
        if (problem != null) {
            throw new IllegalArgumentException("bad response topic: " + problem);
        }

        PacketWriter out = new PacketWriter(128);
        write(out, Property.PAYLOAD_FORMAT, utf8Payload ? 1 : null);
        write(out, Property.CONTENT_TYPE, contentType);
        write(out, Property.RESPONSE_TOPIC, responseTopic);
        write(out, Property.CORRELATION_DATA, correlationData);
        for (UserProperty pair : userProperties) {
            Property.USER_PROPERTY.write(out, pair);
        }
        return out.size() == 0 ? InternalMessage.NO_PROPERTIES : out.toBytes();
    }

    private static void write(PacketWriter out, Property property, @Nullable Object value) {
        if (value != null) {
            property.write(out, value);
        }
    }
}
