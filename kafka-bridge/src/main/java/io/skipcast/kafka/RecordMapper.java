package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.TopicLevel;
import io.skipcast.kafka.UndeliverableException.Reason;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Makes an in route's message from a record. Safe from any thread. */
final class RecordMapper {
    private static final String FIELDS = "key, key.PATH, topic, partition, header.NAME or json.PATH";

    private static final String KEY_HASH = "kafka.key-hash";
    private static final Set<String> OWN_PROPERTIES =
            Set.of(RecordSource.TOPIC, RecordSource.PARTITION, RecordSource.OFFSET, KEY_HASH);
    private static final Duration MAX_EXPIRY = Duration.ofSeconds(0xFFFF_FFFFL);

    private final RecordFormats formats;
    private final Template<ConsumerRecord<byte[], byte[]>> to;
    private final boolean topicNeedsValue;
    private final Qos qos;
    private final boolean retain;
    private final @Nullable Duration expiry;
    private final boolean userProperties;
    private final boolean traceContext;
    private final Set<String> headers;

    /** Whether a retained message must say which key set it, since its topic does not. */
    private final boolean marksKey;

    /** The retained messages that a key has set. */
    record Search(String filter, Predicate<Message> test) {}

    private RecordMapper(ConfigSection section, RecordFormats formats) {
        this.formats = formats;
        to = Template.read(section, "to", section.requiredText("to").strip(), this::field, FIELDS);
        topicNeedsValue = to.uses("json");
        qos = Qos.of((int) section.number("qos", 1, 0, 2));
        retain = section.flag("retain", false);
        expiry = section.duration("expiry").orElse(null);
        userProperties = section.flag("user-properties", true);
        traceContext = section.flag("trace-context", false);
        headers = section.texts("headers").stream()
                .filter(name -> !(traceContext && TraceContext.NAMES.contains(name)))
                .collect(Collectors.toUnmodifiableSet());
        marksKey = retain && topicNeedsValue && !to.hasLevelOf("key");
    }

    static RecordMapper read(ConfigSection section, RecordFormats formats) {
        RecordMapper mapper = new RecordMapper(section, formats);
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
        if (!Collections.disjoint(mapper.headers, OWN_PROPERTIES)) {
            throw section.error("headers", "the names " + new TreeSet<>(OWN_PROPERTIES) + " are the bridge's own");
        }
        return mapper;
    }

    /** Whether making a message may wait for the Schema Registry. */
    boolean mayBlock() {
        return formats.usesRegistry();
    }

    boolean retains() {
        return retain;
    }

    /** Whether it is a tombstone whose topic can only be found among the retained messages. */
    boolean needsSearch(ConsumerRecord<byte[], byte[]> record) {
        return record.value() == null && searchesForTombstones();
    }

    boolean searchesForTombstones() {
        return topicNeedsValue && retain;
    }

    /** The topics that it can make of the records of a Kafka topic and partition. Null stands for any. */
    TopicShape shape(@Nullable String topic, @Nullable Integer partition) {
        return new TopicShape(to.shape(name -> name.equals("topic") && topic != null
                ? TopicLevel.encode(topic)
                : name.equals("partition") && partition != null ? partition.toString() : TopicShape.FIELD));
    }

    Search setBy(ConsumerRecord<byte[], byte[]> tombstone) throws UndeliverableException, RegistryUnavailableException {
        if (tombstone.key() == null) {
            throw new UndeliverableException(Reason.MISSING_FIELD, "it is a tombstone with no key");
        }
        // NUL stands for what the tombstone does not tell, since no topic holds it.
        String shape = to.toTopic(
                formats.decode(tombstone), name -> name.startsWith("json.") || name.startsWith("header."), "\0");
        Pattern topics = Pattern.compile(
                Stream.of(shape.split("\0", -1)).map(Pattern::quote).collect(Collectors.joining("[^/]+")));
        Message.UserProperty mark = new Message.UserProperty(KEY_HASH, keyHash(tombstone));
        return new Search(
                shape.replaceAll("[^/]*\0[^/]*", "+"),
                value -> topics.matcher(value.topic()).matches()
                        && (!marksKey || value.userProperties().contains(mark)));
    }

    /**
     * @throws UndeliverableException if the record can never be a message
     * @throws RegistryUnavailableException if the same record must be tried again later
     */
    Message toMessage(ConsumerRecord<byte[], byte[]> record, RecordSource source)
            throws UndeliverableException, RegistryUnavailableException {
        boolean tombstone = record.value() == null;
        if (tombstone && topicNeedsValue) {
            // A fallback would clear some other record's topic.
            throw new UndeliverableException(
                    Reason.MISSING_FIELD, "it is a tombstone, and the topic needs a JSON field");
        }
        ConsumerRecord<byte[], byte[]> decoded = formats.decode(record);
        try {
            return toMessage(record, source, to.toTopic(decoded), decoded.value());
        } catch (IllegalArgumentException e) {
            // All text is escaped, so only its length can be wrong.
            throw new UndeliverableException(Reason.TOO_LARGE, String.valueOf(e.getMessage()));
        }
    }

    /** The message that clears a topic which the tombstone's key has set. */
    Message toMessage(ConsumerRecord<byte[], byte[]> tombstone, RecordSource source, String topic) {
        return toMessage(tombstone, source, topic, null);
    }

    private Message toMessage(
            ConsumerRecord<byte[], byte[]> record, RecordSource source, String topic, byte @Nullable [] payload) {
        Message.Builder message = Message.builder(topic).qos(qos).retain(retain || payload == null);
        if (payload != null) {
            message.payload(payload);
            if (formats.decodesValues()) {
                message.utf8(true).contentType("application/json");
            }
        }
        if (expiry != null) {
            message.expiry(expiry);
        }
        if (userProperties) {
            message.userProperties(source.at(record.offset()));
        }
        if (userProperties && !headers.isEmpty()) {
            addHeaders(record, message);
        }
        if (traceContext) {
            TraceContext.copy(record.headers(), message);
        }
        if (marksKey && record.key() != null) {
            message.userProperty(KEY_HASH, keyHash(record));
        }
        return message.build();
    }

    private static String keyHash(ConsumerRecord<byte[], byte[]> record) {
        return UUID.nameUUIDFromBytes((record.topic() + "/" + TopicLevel.encode(record.key())).getBytes(UTF_8))
                .toString();
    }

    private void addHeaders(ConsumerRecord<byte[], byte[]> record, Message.Builder message) {
        for (Header header : record.headers()) {
            if (headers.contains(header.key())) {
                String value = header.value() == null ? "" : Escapes.text(header.value());
                message.userProperty(Escapes.text(header.key().getBytes(UTF_8)), value);
            }
        }
    }

    private Template.@Nullable Field<ConsumerRecord<byte[], byte[]>> field(String kind, String argument) {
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
            case "json" -> JsonField.of(argument, ConsumerRecord::value, formats::valueAdvice);
            case "key" -> JsonField.of(argument, ConsumerRecord::key, formats::keyAdvice);
            default -> null;
        };
    }
}
