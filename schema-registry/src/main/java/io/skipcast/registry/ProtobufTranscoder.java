package io.skipcast.registry;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TypeRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes Protobuf as JSON. It follows Protobuf's own mapping, except that a 64-bit integer is a number where it can be, a
 * field at its default is written, and dates and decimals are strings, all as for Avro.
 */
final class ProtobufTranscoder implements Transcoder {
    private final FileDescriptor file;

    /** The messages that an {@code Any} can be opened as. */
    private final TypeRegistry types;

    ProtobufTranscoder(FileDescriptor file) {
        this.file = file;
        this.types = TypeRegistry.newBuilder().add(file.getMessageTypes()).build();
    }

    @Override
    public void transcode(ByteBuffer framing, ByteBuffer body, JsonWriter json) throws IOException {
        Descriptor type = readType(framing);
        message(DynamicMessage.parseFrom(type, CodedInputStream.newInstance(body)), json);
    }

    /** A count, and then the message's place in the file and in each message around it. A count of 0 means the first. */
    private Descriptor readType(ByteBuffer framing) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(framing);
        int count = in.readSInt32();
        if (count < 0) {
            throw new IOException("a negative count of message indexes");
        }
        Descriptor type = file.getMessageTypes().get(count == 0 ? 0 : in.readSInt32());
        for (int depth = 1; depth < count; depth++) {
            type = type.getNestedTypes().get(in.readSInt32());
        }
        framing.position(framing.position() + in.getTotalBytesRead());
        return type;
    }

    private void message(Message message, JsonWriter json) throws IOException {
        Descriptor type = message.getDescriptorForType();
        JsonGenerator out = json.out;
        switch (type.getFullName()) {
            case "google.protobuf.Timestamp" ->
                json.instant(Instant.ofEpochSecond(number(message, "seconds"), number(message, "nanos")));
            case "google.protobuf.Duration" -> {
                BigDecimal seconds = BigDecimal.valueOf(number(message, "nanos"), 9)
                        .add(BigDecimal.valueOf(number(message, "seconds")));
                out.writeString(seconds.stripTrailingZeros().toPlainString() + "s");
            }
            case "google.type.Date" -> date(message, json);
            case "google.type.TimeOfDay" ->
                // Added up, since the type allows 24:00 and a leap second.
                json.time(LocalTime.MIDNIGHT
                        .plusHours(number(message, "hours"))
                        .plusMinutes(number(message, "minutes"))
                        .plusSeconds(number(message, "seconds"))
                        .plusNanos(number(message, "nanos")));
            case "confluent.type.Decimal" ->
                json.decimal(((ByteString) get(message, "value")).toByteArray(), (int) number(message, "scale"));
            case "google.protobuf.BoolValue",
                    "google.protobuf.BytesValue",
                    "google.protobuf.DoubleValue",
                    "google.protobuf.FloatValue",
                    "google.protobuf.Int32Value",
                    "google.protobuf.Int64Value",
                    "google.protobuf.ListValue",
                    "google.protobuf.StringValue",
                    "google.protobuf.Struct",
                    "google.protobuf.UInt32Value",
                    "google.protobuf.UInt64Value",
                    "google.type.Decimal" -> field(message, type.findFieldByNumber(1), json);
            case "google.protobuf.Value" -> {
                FieldDescriptor kind =
                        message.getOneofFieldDescriptor(type.getOneofs().get(0));
                // With no kind, the first field is its null.
                field(message, kind == null ? type.findFieldByNumber(1) : kind, json);
            }
            case "google.protobuf.Any" -> any(message, json);
            default -> object(message, json);
        }
    }

    private void object(Message message, JsonWriter json) throws IOException {
        json.out.writeStartObject();
        fields(message, json);
        json.out.writeEndObject();
    }

    private void fields(Message message, JsonWriter json) throws IOException {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (!field.hasPresence()
                    || message.hasField(field)
                    || (field.hasDefaultValue() && field.getContainingOneof() == null)) {
                json.out.writeFieldName(field.getJsonName());
                field(message, field, json);
            }
        }
    }

    private void field(Message message, FieldDescriptor field, JsonWriter json) throws IOException {
        Object value = message.getField(field);
        if (field.isMapField()) {
            map(field.getMessageType(), (List<?>) value, json);
        } else if (field.isRepeated()) {
            json.out.writeStartArray();
            for (Object element : (List<?>) value) {
                value(field, element, json);
            }
            json.out.writeEndArray();
        } else {
            value(field, value, json);
        }
    }

    private void map(Descriptor entryType, List<?> entries, JsonWriter json) throws IOException {
        FieldDescriptor keyField = entryType.findFieldByNumber(1);
        FieldDescriptor valueField = entryType.findFieldByNumber(2);
        // Of two entries with one key, the last counts.
        Map<String, Object> map = new LinkedHashMap<>();
        for (Object entry : entries) {
            Object key = ((Message) entry).getField(keyField);
            String name = switch (keyField.getType()) {
                case UINT32, FIXED32 -> Integer.toUnsignedString((Integer) key);
                case UINT64, FIXED64 -> Long.toUnsignedString((Long) key);
                default -> key.toString();
            };
            map.put(name, ((Message) entry).getField(valueField));
        }
        json.out.writeStartObject();
        for (Map.Entry<String, Object> entry : map.entrySet()) {
            json.out.writeFieldName(entry.getKey());
            value(valueField, entry.getValue(), json);
        }
        json.out.writeEndObject();
    }

    private void value(FieldDescriptor field, Object value, JsonWriter json) throws IOException {
        JsonGenerator out = json.out;
        switch (field.getType()) {
            case BOOL -> out.writeBoolean((Boolean) value);
            case INT32, SINT32, SFIXED32, INT64, SINT64, SFIXED64 -> json.integer(((Number) value).longValue());
            case UINT32, FIXED32 -> json.integer(Integer.toUnsignedLong((Integer) value));
            case UINT64, FIXED64 -> json.unsignedInteger((Long) value);
            case FLOAT -> out.writeNumber((Float) value);
            case DOUBLE -> out.writeNumber((Double) value);
            case STRING -> out.writeString((String) value);
            case BYTES -> out.writeBinary(((ByteString) value).toByteArray());
            case ENUM -> constant((EnumValueDescriptor) value, out);
            case MESSAGE, GROUP -> message((Message) value, json);
        }
    }

    private static void constant(EnumValueDescriptor constant, JsonGenerator out) throws IOException {
        if (constant.getType().getFullName().equals("google.protobuf.NullValue")) {
            out.writeNull();
        } else if (constant.getType().findValueByNumber(constant.getNumber()) == null) {
            out.writeNumber(constant.getNumber());
        } else {
            out.writeString(constant.getName());
        }
    }

    /** A date may leave out its year or its day, and then stays an object. */
    private void date(Message date, JsonWriter json) throws IOException {
        int year = (int) number(date, "year");
        int month = (int) number(date, "month");
        int day = (int) number(date, "day");
        if (year == 0 || month == 0 || day == 0) {
            object(date, json);
        } else {
            json.out.writeString(LocalDate.of(year, month, day).toString());
        }
    }

    private void any(Message any, JsonWriter json) throws IOException {
        String url = (String) get(any, "type_url");
        ByteString packed = (ByteString) get(any, "value");
        Descriptor type = types.find(url.substring(url.lastIndexOf('/') + 1));
        json.out.writeStartObject();
        json.out.writeStringField("@type", url);
        if (type == null) {
            json.out.writeBinaryField("value", packed.toByteArray());
        } else if (type.getFile().getPackage().matches("google\\.(protobuf|type)|confluent\\.type")) {
            // These may not be objects.
            json.out.writeFieldName("value");
            message(unpack(type, packed), json);
        } else {
            fields(unpack(type, packed), json);
        }
        json.out.writeEndObject();
    }

    /** Without a copy, or each level of nesting would hold the record once more. */
    private static Message unpack(Descriptor type, ByteString packed) throws IOException {
        CodedInputStream in = packed.newCodedInput();
        in.enableAliasing(true);
        return DynamicMessage.parseFrom(type, in);
    }

    private static long number(Message message, String name) {
        return ((Number) get(message, name)).longValue();
    }

    private static Object get(Message message, String name) {
        return message.getField(message.getDescriptorForType().findFieldByName(name));
    }
}
