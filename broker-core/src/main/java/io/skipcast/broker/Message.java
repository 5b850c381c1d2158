package io.skipcast.broker;

import io.skipcast.node.model.Topics;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An application message with its MQTT 5 properties. Its arrays are shared, never copied: do not change them. */
public final class Message {
    private static final int MAX_FIELD_BYTES = 65_535;
    private static final Duration MAX_EXPIRY = Duration.ofSeconds(0xFFFF_FFFFL);
    private static final byte[] EMPTY = {};

    private final String topic;
    private final byte[] payload;
    private final Qos qos;
    private final boolean retain;
    private final boolean utf8;
    private final @Nullable Duration expiry;
    private final @Nullable String contentType;
    private final @Nullable String responseTopic;
    private final byte @Nullable [] correlationData;
    private final List<UserProperty> userProperties;

    /** A name and value that travel with a message. A name may repeat. */
    public record UserProperty(String name, String value) {
        public UserProperty {
            checkText("a user property's name", name);
            checkText("a user property's value", value);
        }
    }

    private Message(Builder builder) {
        topic = builder.topic;
        payload = builder.payload;
        qos = builder.qos;
        retain = builder.retain;
        utf8 = builder.utf8;
        expiry = builder.expiry;
        contentType = builder.contentType;
        responseTopic = builder.responseTopic;
        correlationData = builder.correlationData;
        userProperties = List.copyOf(builder.userProperties);
    }

    /** Starts an empty message at QoS 0. */
    public static Builder builder(String topic) {
        return new Builder(topic);
    }

    /** Starts a changed copy. */
    public Builder toBuilder() {
        Builder copy =
                new Builder(topic).payload(payload).qos(qos).retain(retain).utf8(utf8);
        copy.expiry = expiry;
        copy.contentType = contentType;
        copy.responseTopic = responseTopic;
        copy.correlationData = correlationData;
        return copy.userProperties(userProperties);
    }

    public String topic() {
        return topic;
    }

    public byte[] payload() {
        return payload;
    }

    /** The payload, read as UTF-8. */
    public String text() {
        return new String(payload, StandardCharsets.UTF_8);
    }

    public Qos qos() {
        return qos;
    }

    /** When publishing, whether to keep it for later subscribers. In a subscription, whether it was kept so. */
    public boolean retain() {
        return retain;
    }

    /** Whether the publisher declared the payload to be UTF-8. */
    public boolean utf8() {
        return utf8;
    }

    /** How long the message has left to live. */
    public Optional<Duration> expiry() {
        return Optional.ofNullable(expiry);
    }

    public Optional<String> contentType() {
        return Optional.ofNullable(contentType);
    }

    public Optional<String> responseTopic() {
        return Optional.ofNullable(responseTopic);
    }

    public Optional<byte[]> correlationData() {
        return Optional.ofNullable(correlationData);
    }

    public List<UserProperty> userProperties() {
        return userProperties;
    }

    @Override
    public String toString() {
        return "Message[" + topic + ", " + payload.length + " bytes, " + qos + (retain ? ", retain]" : "]");
    }

    private static String checkTopic(String topic) {
        String problem = Topics.nameProblem(topic);
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        }
        return checkText("a topic", topic);
    }

    private static String checkText(String what, String text) {
        checkLength(what, isPlainAscii(text) ? text.length() : checkedUtf8Bytes(what, text));
        return text;
    }

    private static boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next == 0 || next >= 0x80) {
                return false;
            }
        }
        return true;
    }

    /** Stops counting once the text is too long. */
    private static int checkedUtf8Bytes(String what, String text) {
        int bytes = 0;
        for (int i = 0; i < text.length() && bytes <= MAX_FIELD_BYTES; ) {
            int point = text.codePointAt(i);
            if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                throw new IllegalArgumentException(what + " cannot hold NUL or half of a surrogate pair");
            }
            bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
            i += Character.charCount(point);
        }
        return bytes;
    }

    private static void checkLength(String what, int bytes) {
        if (bytes > MAX_FIELD_BYTES) {
            throw new IllegalArgumentException(what + " cannot be longer than 65,535 bytes");
        }
    }

    /** Builds a message. A value that MQTT cannot carry throws {@link IllegalArgumentException} at once. */
    public static final class Builder {
        private String topic;
        private byte[] payload = EMPTY;
        private Qos qos = Qos.AT_MOST_ONCE;
        private boolean retain;
        private boolean utf8;
        private @Nullable Duration expiry;
        private @Nullable String contentType;
        private @Nullable String responseTopic;
        private byte @Nullable [] correlationData;

        /** Immutable until one is added, so that a list which was given whole is not copied. */
        private List<UserProperty> userProperties = List.of();

        private Builder(String topic) {
            this.topic = checkTopic(topic);
        }

        public Builder topic(String topic) {
            this.topic = checkTopic(topic);
            return this;
        }

        public Builder payload(byte[] payload) {
            this.payload = Objects.requireNonNull(payload, "payload");
            return this;
        }

        /** Sets the payload to this text in UTF-8. */
        public Builder text(String text) {
            return payload(text.getBytes(StandardCharsets.UTF_8));
        }

        public Builder qos(Qos qos) {
            this.qos = Objects.requireNonNull(qos, "qos");
            return this;
        }

        /** Keeps the message for later subscribers. With an empty payload it clears the topic's kept message. */
        public Builder retain(boolean retain) {
            this.retain = retain;
            return this;
        }

        /** Declares the payload to be UTF-8. */
        public Builder utf8(boolean utf8) {
            this.utf8 = utf8;
            return this;
        }

        /** How long the message lives, from when it is published. */
        public Builder expiry(Duration expiry) {
            if (expiry.isNegative() || expiry.compareTo(MAX_EXPIRY) > 0) {
                throw new IllegalArgumentException("an expiry is from 0 to 4,294,967,295 seconds, not " + expiry);
            }
            this.expiry = expiry;
            return this;
        }

        public Builder contentType(String contentType) {
            this.contentType = checkText("a content type", contentType);
            return this;
        }

        public Builder responseTopic(String responseTopic) {
            this.responseTopic = checkTopic(responseTopic);
            return this;
        }

        public Builder correlationData(byte[] correlationData) {
            checkLength("correlation data", correlationData.length);
            this.correlationData = correlationData;
            return this;
        }

        /** Adds a user property. */
        public Builder userProperty(String name, String value) {
            if (!(userProperties instanceof ArrayList)) {
                userProperties = new ArrayList<>(userProperties);
            }
            userProperties.add(new UserProperty(name, value));
            return this;
        }

        /** Replaces all user properties. */
        public Builder userProperties(List<UserProperty> userProperties) {
            this.userProperties = List.copyOf(userProperties);
            return this;
        }

        public Message build() {
            return new Message(this);
        }
    }
}
