package io.skipcast.broker.internal.mqtt;

import io.skipcast.broker.internal.message.Topics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The MQTT 5 properties that travel with a message: the readable form of {@link Envelope#properties()}.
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
        Properties properties = new Properties()
                .add(Property.PAYLOAD_FORMAT, utf8Payload ? 1 : null)
                .add(Property.CONTENT_TYPE, contentType)
                .add(Property.RESPONSE_TOPIC, responseTopic)
                .add(Property.CORRELATION_DATA, correlationData);
        userProperties.forEach(pair -> properties.add(Property.USER_PROPERTY, pair));
        return properties.encode();
    }
}
