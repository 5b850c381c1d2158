package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import io.skipcast.kafka.UndeliverableException.Reason;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import io.skipcast.kafka.internal.UndecodableException;
import java.util.ServiceLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** How an in route's keys and values are encoded. Safe from any thread. */
final class RecordFormats {
    /** The magic byte and the schema's id. */
    private static final int PREFIX_BYTES = 5;

    private final @Nullable RegistryDecoder keys;
    private final @Nullable RegistryDecoder values;

    private enum Format {
        RAW,
        REGISTRY
    }

    private enum Part {
        KEY("key"),
        VALUE("value");

        final String label;
        final String setting;
        final String schemaIdHeader;

        Part(String label) {
            this.label = label;
            setting = label + "-format";
            schemaIdHeader = "__" + label + "_schema_id";
        }

        byte @Nullable [] of(ConsumerRecord<byte[], byte[]> record) {
            return this == KEY ? record.key() : record.value();
        }

        byte @Nullable [] schemaId(ConsumerRecord<byte[], byte[]> record) {
            Header header = record.headers().lastHeader(schemaIdHeader);
            return header == null ? null : header.value();
        }
    }

    RecordFormats(ConfigSection route, @Nullable RegistryDecoder registry) {
        keys = decoderOf(Part.KEY, route, registry);
        values = decoderOf(Part.VALUE, route, registry);
    }

    /** The one decoder that all the routes of the {@code kafka} section share, or null if it names no registry. */
    static @Nullable RegistryDecoder readRegistry(ConfigSection kafka) {
        ConfigSection section = kafka.section("schema-registry");
        if (section.isEmpty()) {
            return null;
        }
        return ServiceLoader.load(RegistryDecoder.Provider.class, RecordFormats.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> kafka.error(
                        "schema-registry", "add the dependency io.skipcast:schema-registry to your application"))
                .read(section);
    }

    /** Whether {@link #decode} may wait for the Schema Registry. */
    boolean usesRegistry() {
        return keys != null || values != null;
    }

    boolean decodesValues() {
        return values != null;
    }

    /** The record as templates and subscribers see it. A key that is a string loses its quotes. */
    ConsumerRecord<byte[], byte[]> decode(ConsumerRecord<byte[], byte[]> record)
            throws UndeliverableException, RegistryUnavailableException {
        if (!usesRegistry()) {
            return record;
        }
        byte[] key = decode(Part.KEY, record, keys);
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                keys == null || key == null ? key : JsonField.unquoted(key),
                decode(Part.VALUE, record, values),
                record.headers(),
                record.leaderEpoch());
    }

    /** What to add to the report of a missing field of the key, or nothing. */
    String keyAdvice(ConsumerRecord<byte[], byte[]> record) {
        return keys == null ? advice(Part.KEY, record) : "";
    }

    /** The same for the value. */
    String valueAdvice(ConsumerRecord<byte[], byte[]> record) {
        return values == null ? advice(Part.VALUE, record) : "";
    }

    private static String advice(Part part, ConsumerRecord<byte[], byte[]> record) {
        byte[] data = part.of(record);
        if (data == null || data.length == 0) {
            return "";
        }
        // With the id in a header, a record of a JSON Schema is plain JSON, and its fields can be read as it is.
        boolean framed = part.schemaId(record) == null ? data.length >= PREFIX_BYTES && data[0] == 0 : data[0] != '{';
        return framed
                ? ": its %s is not JSON, and looks like the Schema Registry's wire format; set %s: registry"
                        .formatted(part.label, part.setting)
                : "";
    }

    private static byte @Nullable [] decode(
            Part part, ConsumerRecord<byte[], byte[]> record, @Nullable RegistryDecoder decoder)
            throws UndeliverableException, RegistryUnavailableException {
        byte[] data = part.of(record);
        if (decoder == null || data == null) {
            return data;
        }
        try {
            return decoder.toJson(data, part.schemaId(record), record.timestamp());
        } catch (UndecodableException e) {
            throw new UndeliverableException(
                    Reason.UNDECODABLE, "its " + part.label + " cannot be decoded: " + e.getMessage());
        }
    }

    private static @Nullable RegistryDecoder decoderOf(
            Part part, ConfigSection route, @Nullable RegistryDecoder registry) {
        if (route.choice(part.setting, Format.RAW) == Format.RAW) {
            return null;
        }
        if (registry == null) {
            throw route.error(part.setting, "set kafka.schema-registry.url, such as http://127.0.0.1:8081");
        }
        return registry;
    }
}
