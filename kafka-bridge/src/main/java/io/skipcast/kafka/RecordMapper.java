package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.kafka.UndeliverableException.Reason;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Makes an in route's message from a record. */
final class RecordMapper {
    private static final String FIELDS = "key, topic, partition, header.NAME or json.PATH";
    private static final String TOPIC = "kafka.topic";
    private static final String PARTITION = "kafka.partition";
    private static final String OFFSET = "kafka.offset";
    private static final Set<String> OWN_PROPERTIES = Set.of(TOPIC, PARTITION, OFFSET);
    private static final Duration MAX_EXPIRY = Duration.ofSeconds(0xFFFF_FFFFL);

    private final Template<ConsumerRecord<byte[], byte[]>> to;
    private final boolean topicNeedsValue;
    private final Qos qos;
    private final boolean retain;
    private final @Nullable Duration expiry;
    private final boolean userProperties;

    private RecordMapper(ConfigSection section) {
        to = Template.read(section, "to", section.requiredText("to").strip(), RecordMapper::field, FIELDS);
        topicNeedsValue = to.uses(JsonField.class);
        qos = Qos.of((int) section.number("qos", 1, 0, 2));
        retain = section.flag("retain", false);
        expiry = section.duration("expiry").orElse(null);
        userProperties = section.flag("user-properties", true);
    }

    static RecordMapper read(ConfigSection section) {
        RecordMapper mapper = new RecordMapper(section);
        String shape = mapper.to.shape("x");
        if (shape.startsWith("$") || !Escapes.isClean(shape)) {
            throw section.error(
                    "to", "a topic cannot start with $ or hold control characters; a field looks like ${key}");
        }
        if (mapper.to.hasEmptyFallback()) {
            throw section.error("to", "give a value after :-, as in ${key:-none}");
        }
        try {
            Message.builder(shape);
        } catch (IllegalArgumentException e) {
            throw section.error("to", String.valueOf(e.getMessage()));
        }
        if (mapper.expiry != null && (mapper.expiry.toSeconds() < 1 || mapper.expiry.compareTo(MAX_EXPIRY) > 0)) {
            throw section.error("expiry", "expected from 1s to " + MAX_EXPIRY.toSeconds() + "s");
        }
        return mapper;
    }

    Message toMessage(ConsumerRecord<byte[], byte[]> record) throws UndeliverableException {
        boolean tombstone = record.value() == null;
        if (tombstone && topicNeedsValue) {
            // A fallback would clear some other record's topic.
            throw new UndeliverableException(
                    Reason.MISSING_FIELD, "it is a tombstone, and the topic needs a JSON field");
        }
        String topic = to.toTopic(record);
        try {
            Message.Builder message = Message.builder(topic).qos(qos).retain(retain || tombstone);
            if (!tombstone) {
                message.payload(record.value());
            }
            if (expiry != null) {
                message.expiry(expiry);
            }
            if (userProperties) {
                addUserProperties(record, message);
            }
            return message.build();
        } catch (IllegalArgumentException e) {
            // All text is escaped, so only its length can be wrong.
            throw new UndeliverableException(Reason.TOO_LARGE, String.valueOf(e.getMessage()));
        }
    }

    private static void addUserProperties(ConsumerRecord<byte[], byte[]> record, Message.Builder message) {
        message.userProperty(TOPIC, record.topic())
                .userProperty(PARTITION, Integer.toString(record.partition()))
                .userProperty(OFFSET, Long.toString(record.offset()));
        for (Header header : record.headers()) {
            if (!OWN_PROPERTIES.contains(header.key())) {
                String value = header.value() == null ? "" : Escapes.text(header.value());
                message.userProperty(Escapes.text(header.key().getBytes(UTF_8)), value);
            }
        }
    }

    private static Template.@Nullable Field<ConsumerRecord<byte[], byte[]>> field(String kind, String argument) {
        if (argument.isEmpty()) {
            return switch (kind) {
                case "key" -> ConsumerRecord::key;
                case "topic" -> Template.text(ConsumerRecord::topic);
                case "partition" -> Template.text(record -> Integer.toString(record.partition()));
                default -> null;
            };
        }
        return switch (kind) {
            case "header" ->
                record -> {
                    Header header = record.headers().lastHeader(argument);
                    return header == null ? null : header.value();
                };
            case "json" -> JsonField.of(argument, ConsumerRecord::value);
            default -> null;
        };
    }
}
