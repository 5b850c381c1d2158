package io.skipcast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.datatypes.MqttUtf8String;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserPropertiesBuilder;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An immutable application message, with its MQTT 5 properties. */
public final class Message {
    /** The most that the fixed header, the packet id and the properties of fixed size can take. */
    private static final int FRAMING_BYTES = 18;
    /** A property's identifier and length. */
    private static final int FIELD_BYTES = 3;

    private final Mqtt5Publish packet;
    private final @Nullable Receipt receipt;

    Message(Mqtt5Publish packet, @Nullable Receipt receipt) {
        this.packet = packet;
        this.receipt = receipt;
    }

    /**
     * Starts an empty message at QoS 0.
     *
     * @throws IllegalArgumentException if the topic is empty or has a wildcard
     */
    public static Builder builder(String topic) {
        return new Builder(topic);
    }

    public String topic() {
        return packet.getTopic().toString();
    }

    /** A copy of the payload. */
    public byte[] payload() {
        return packet.getPayloadAsBytes();
    }

    /** The payload, read as UTF-8. */
    public String text() {
        return new String(payload(), UTF_8);
    }

    public Qos qos() {
        return Qos.of(packet.getQos());
    }

    /** When publishing, whether to keep it for later subscribers. When received, whether it is such a kept message. */
    public boolean retain() {
        return packet.isRetain();
    }

    /** How long the message has left to live. */
    public Optional<Duration> expiry() {
        OptionalLong seconds = packet.getMessageExpiryInterval();
        return seconds.isPresent() ? Optional.of(Duration.ofSeconds(seconds.getAsLong())) : Optional.empty();
    }

    public Optional<String> contentType() {
        return packet.getContentType().map(Object::toString);
    }

    public Optional<String> responseTopic() {
        return packet.getResponseTopic().map(Object::toString);
    }

    public Optional<byte[]> correlationData() {
        return packet.getCorrelationData().map(data -> {
            byte[] copy = new byte[data.remaining()];
            data.get(copy);
            return copy;
        });
    }

    /**
     * Starts the reply to a request: at QoS 1, to its response topic, and with its correlation data.
     *
     * @throws IllegalStateException unless {@link #isRequest}
     */
    public Builder reply() {
        if (!isRequest()) {
            throw new IllegalStateException(this + " has no response topic that can be replied to");
        }
        Builder reply = builder(responseTopic().orElseThrow()).qos(Qos.AT_LEAST_ONCE);
        correlationData().ifPresent(reply::correlationData);
        return reply;
    }

    /** Whether it has a response topic. One that starts with {@code $} does not count, as the reply would command the broker. */
    public boolean isRequest() {
        return responseTopic().filter(topic -> !topic.startsWith("$")).isPresent();
    }

    /** In a subscription with a {@link From}, where to go on after this message. */
    public Optional<String> cursor() {
        return Resumption.property(packet.getUserProperties(), "cursor");
    }

    /** Names and values, in order. A name may repeat. */
    public List<Map.Entry<String, String>> userProperties() {
        return packet.getUserProperties().asList().stream()
                .map(pair ->
                        Map.entry(pair.getName().toString(), pair.getValue().toString()))
                .toList();
    }

    /**
     * Called in a handler, keeps the message unacknowledged after the handler has returned. Later messages are handled
     * meanwhile, but MQTT acknowledges in order, so they count against the receive window until this one is done.
     *
     * @throws IllegalStateException if the message was not received
     */
    public Acknowledgement acknowledgeLater() {
        return receipt().claim();
    }

    /**
     * Acknowledges a message that was not handled, so that it is not tried again. Call it from a handler, from {@link
     * ClientListener#onHandlerFailed}, or later from any thread.
     *
     * @throws IllegalStateException if the message was not received
     */
    public void giveUp() {
        receipt().giveUp();
    }

    @Override
    public String toString() {
        return "Message[" + topic() + ", " + size(packet.getPayload()) + " bytes, " + qos() + "]";
    }

    Receipt receipt() {
        if (receipt == null) {
            throw new IllegalStateException("only a message that was received is acknowledged");
        }
        return receipt;
    }

    Mqtt5Publish packet() {
        return packet;
    }

    /** The size on the wire, or a few bytes more. */
    long packetBytes() {
        long bytes = FRAMING_BYTES + packet.getTopic().toByteBuffer().remaining() + size(packet.getPayload());
        bytes += fieldSize(packet.getContentType().map(MqttUtf8String::toByteBuffer));
        bytes += fieldSize(packet.getResponseTopic().map(MqttUtf8String::toByteBuffer));
        bytes += fieldSize(packet.getCorrelationData());
        for (Mqtt5UserProperty pair : packet.getUserProperties().asList()) {
            bytes += fieldSize(Optional.of(pair.getName().toByteBuffer()));
            bytes += fieldSize(Optional.of(pair.getValue().toByteBuffer()));
        }
        return bytes;
    }

    private static long size(Optional<ByteBuffer> data) {
        return data.isPresent() ? data.get().remaining() : 0;
    }

    private static long fieldSize(Optional<ByteBuffer> data) {
        return data.isPresent() ? FIELD_BYTES + size(data) : 0;
    }

    /** Builds a message. A value that MQTT cannot carry throws {@link IllegalArgumentException} at once. */
    public static final class Builder {
        private Mqtt5PublishBuilder.Complete packet;
        private Mqtt5UserPropertiesBuilder userProperties = Mqtt5UserProperties.builder();

        private Builder(String topic) {
            packet = Mqtt5Publish.builder().topic(topic);
        }

        /** Sets the payload to a copy of these bytes. */
        public Builder payload(byte[] payload) {
            packet = packet.payload(Objects.requireNonNull(payload, "payload"));
            return this;
        }

        /** Sets the payload to this text in UTF-8. */
        public Builder text(String text) {
            return payload(text.getBytes(UTF_8));
        }

        public Builder qos(Qos qos) {
            packet = packet.qos(qos.mqtt());
            return this;
        }

        /** Keeps the message for later subscribers. With an empty payload it clears the topic's kept message. */
        public Builder retain(boolean retain) {
            packet = packet.retain(retain);
            return this;
        }

        /** How long the message lives once a broker has it, rounded up to seconds. */
        public Builder expiry(Duration expiry) {
            packet = packet.messageExpiryInterval(
                    Require.seconds("a message expiry", expiry, Require.MAX_EXPIRY_SECONDS));
            return this;
        }

        public Builder contentType(String contentType) {
            packet = packet.contentType(contentType);
            return this;
        }

        public Builder responseTopic(String responseTopic) {
            packet = packet.responseTopic(responseTopic);
            return this;
        }

        public Builder correlationData(byte[] correlationData) {
            packet = packet.correlationData(correlationData);
            return this;
        }

        /** Adds a user property. */
        public Builder userProperty(String name, String value) {
            userProperties = userProperties.add(name, value);
            return this;
        }

        public Message build() {
            return new Message(packet.userProperties(userProperties.build()).build(), null);
        }
    }
}
