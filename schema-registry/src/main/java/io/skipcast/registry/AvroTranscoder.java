package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Writes Avro as JSON while it reads it, and builds no objects in between. */
final class AvroTranscoder implements Transcoder {
    private final Schema root;

    AvroTranscoder(RegisteredSchema registered) {
        // The registry has accepted the schema, and neither names nor defaults bear on reading what was written with
        // it.
        Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
        registered.references().stream()
                .map(RegisteredSchema.Reference::text)
                .distinct()
                .forEach(parser::parse);
        root = parser.parse(registered.text());
    }

    @Override
    public void transcode(ByteBuffer framing, ByteBuffer body, JsonWriter json) throws IOException {
        Reading reading = new Reading(body, json);
        if (root.getType() == Schema.Type.BYTES) {
            // Confluent's serializers write bytes at the top level without their length.
            reading.writeBytes(root, reading.readFixed(body.remaining()));
        } else {
            reading.value(root);
        }
        if (!reading.in.isEnd()) {
            throw new IOException("bytes are left over");
        }
    }

    private static final class Reading {
        private final BinaryDecoder in;
        private final int size;
        private final JsonWriter json;
        private final JsonGenerator out;

        Reading(ByteBuffer body, JsonWriter json) {
            this.size = body.remaining();
            this.in = DecoderFactory.get().binaryDecoder(body.array(), body.position(), size, null);
            this.json = json;
            this.out = json.out;
        }

        void value(Schema schema) throws IOException {
            switch (schema.getType()) {
                case NULL -> out.writeNull();
                case BOOLEAN -> out.writeBoolean(in.readBoolean());
                case INT -> writeInteger(schema, in.readInt());
                case LONG -> writeInteger(schema, in.readLong());
                case FLOAT -> out.writeNumber(in.readFloat());
                case DOUBLE -> out.writeNumber(in.readDouble());
                case STRING -> out.writeString(readString());
                case BYTES -> writeBytes(schema, readBytes());
                case FIXED -> writeBytes(schema, readFixed(schema.getFixedSize()));
                case ENUM -> out.writeString(schema.getEnumSymbols().get(in.readEnum()));
                case UNION -> value(schema.getTypes().get(in.readIndex()));
                case RECORD -> record(schema);
                case ARRAY -> array(schema.getElementType());
                case MAP -> map(schema.getValueType());
            }
        }

        private void record(Schema schema) throws IOException {
            out.writeStartObject();
            for (Schema.Field field : schema.getFields()) {
                out.writeFieldName(field.name());
                value(field.schema());
            }
            out.writeEndObject();
        }

        private void array(Schema elements) throws IOException {
            out.writeStartArray();
            for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
                for (long i = 0; i < block; i++) {
                    value(elements);
                }
            }
            out.writeEndArray();
        }

        private void map(Schema values) throws IOException {
            out.writeStartObject();
            for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
                for (long i = 0; i < block; i++) {
                    out.writeFieldName(readString());
                    value(values);
                }
            }
            out.writeEndObject();
        }

        private void writeInteger(Schema schema, long value) throws IOException {
            switch (logicalType(schema)) {
                case "date" -> out.writeString(LocalDate.ofEpochDay(value).toString());
                case "time-millis" -> json.time(LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos(value)));
                case "time-micros" -> json.time(LocalTime.ofNanoOfDay(TimeUnit.MICROSECONDS.toNanos(value)));
                case "timestamp-millis" -> json.instant(Instant.EPOCH.plus(value, ChronoUnit.MILLIS));
                case "timestamp-micros" -> json.instant(Instant.EPOCH.plus(value, ChronoUnit.MICROS));
                case "timestamp-nanos" -> json.instant(Instant.EPOCH.plus(value, ChronoUnit.NANOS));
                case "local-timestamp-millis" -> writeLocal(value, ChronoUnit.MILLIS);
                case "local-timestamp-micros" -> writeLocal(value, ChronoUnit.MICROS);
                case "local-timestamp-nanos" -> writeLocal(value, ChronoUnit.NANOS);
                default -> json.integer(value);
            }
        }

        private void writeLocal(long sinceEpoch, ChronoUnit unit) throws IOException {
            out.writeString(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                    LocalDate.EPOCH.atStartOfDay().plus(sinceEpoch, unit)));
        }

        void writeBytes(Schema schema, byte[] bytes) throws IOException {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            switch (logicalType(schema)) {
                case "decimal" -> json.decimal(bytes, ((LogicalTypes.Decimal) schema.getLogicalType()).getScale());
                case "big-decimal" -> {
                    Reading parts = new Reading(buffer, json);
                    json.decimal(parts.readBytes(), parts.in.readInt());
                }
                case "uuid" -> out.writeString(new UUID(buffer.getLong(), buffer.getLong()).toString());
                case "duration" -> {
                    buffer.order(ByteOrder.LITTLE_ENDIAN);
                    long months = Integer.toUnsignedLong(buffer.getInt());
                    long days = Integer.toUnsignedLong(buffer.getInt());
                    long millis = Integer.toUnsignedLong(buffer.getInt());
                    out.writeString("P" + months + "M" + days + "DT" + BigDecimal.valueOf(millis, 3) + "S");
                }
                default -> out.writeBinary(bytes);
            }
        }

        private String readString() throws IOException {
            return new String(readBytes(), UTF_8);
        }

        private byte[] readBytes() throws IOException {
            return readFixed(in.readLong());
        }

        /** A length is checked before anything is allocated for it. */
        byte[] readFixed(long length) throws IOException {
            if (length < 0 || length > size) {
                throw new EOFException();
            }
            byte[] bytes = new byte[(int) length];
            in.readFixed(bytes);
            return bytes;
        }

        /** Empty where there is none, or one that does not fit the type, which Avro says to ignore. */
        private static String logicalType(Schema schema) {
            LogicalType type = schema.getLogicalType();
            return type == null ? "" : type.getName();
        }
    }
}
