package io.skipcast.broker.internal.plugins;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.mqtt.codec.MessageProperties;
import io.skipcast.broker.internal.mqtt.codec.UserPropertyEncoder;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Position;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.CRC32C;

/** Converts between the public form of a message and the broker's own. */
public final class MessageConversion {
    private MessageConversion() {}

    public static InternalMessage toInternal(Message message) {
        return toInternal(message, pairs -> new UserPropertyEncoder().encode(pairs));
    }

    /** For a run of messages, which share one {@link UserPropertyEncoder}. */
    public static InternalMessage toInternal(Message message, Function<List<Message.UserProperty>, byte[]> encoder) {
        long expiresAt = message.expiry()
                .map(expiry -> System.currentTimeMillis() + expiry.toMillis())
                .orElse(InternalMessage.NEVER_EXPIRES);
        return new InternalMessage(
                message.topic(),
                message.topic().getBytes(StandardCharsets.UTF_8),
                message.payload(),
                message.qos().level(),
                message.retain(),
                encodeProperties(message, encoder),
                expiresAt);
    }

    public static Position toInternal(History.Position position) {
        History.Partition partition = position.partition();
        Objects.checkIndex(partition.number(), Position.MAX_PARTITIONS);
        return new Position(
                idOf(position.history()), idOf(partition.log()), partition.number(), position.since(), position.next());
    }

    /** What stands for a history or a log in positions and cursors. */
    public static int idOf(String name) {
        CRC32C crc = new CRC32C();
        crc.update(name.getBytes(StandardCharsets.UTF_8));
        return (int) crc.getValue();
    }

    public static Message toMessage(InternalMessage internal) {
        return toMessage(internal, internal.retain());
    }

    public static Message toMessage(InternalMessage internal, boolean retain) {
        Message.Builder message = Message.builder(internal.topic())
                .payload(internal.payload())
                .qos(Qos.of(internal.qos()))
                .retain(retain);
        if (internal.expiresAtMillis() != InternalMessage.NEVER_EXPIRES) {
            long leftMillis = internal.expiresAtMillis() - System.currentTimeMillis();
            // A broker whose clock runs ahead can leave more than MQTT's longest expiry.
            message.expiry(Duration.ofMillis(Math.min(Math.max(0, leftMillis), 0xFFFF_FFFFL * 1000)));
        }
        if (internal.properties().length > 0) {
            MessageProperties properties = MessageProperties.decode(internal.properties());
            message.utf8(properties.utf8Payload());
            Optional.ofNullable(properties.contentType()).ifPresent(message::contentType);
            Optional.ofNullable(properties.responseTopic()).ifPresent(message::responseTopic);
            Optional.ofNullable(properties.correlationData()).ifPresent(message::correlationData);
            properties.userProperties().forEach(pair -> message.userProperty(pair.name(), pair.value()));
        }
        return message.build();
    }

    private static byte[] encodeProperties(Message message, Function<List<Message.UserProperty>, byte[]> encoder) {
        byte[] pairs = message.userProperties().isEmpty()
                ? InternalMessage.NO_PROPERTIES
                : encoder.apply(message.userProperties());
        boolean onlyPairs = !message.utf8()
                && message.contentType().isEmpty()
                && message.responseTopic().isEmpty()
                && message.correlationData().isEmpty();
        if (onlyPairs) {
            return pairs;
        }
        byte[] others = new MessageProperties(
                        message.utf8(),
                        message.contentType().orElse(null),
                        message.responseTopic().orElse(null),
                        message.correlationData().orElse(null),
                        List.of())
                .encode();
        byte[] all = Arrays.copyOf(others, others.length + pairs.length);
        System.arraycopy(pairs, 0, all, others.length, pairs.length);
        return all;
    }
}
