package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;

/** One record's JSON, with the forms that Avro and Protobuf share for what JSON has no type for. */
final class JsonWriter {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    /** JavaScript's {@code Number.MAX_SAFE_INTEGER}. */
    private static final long MAX_SAFE_INTEGER = (1L << 53) - 1;

    /** Printing a number takes more than linear time. This is nearly 10,000 digits. */
    private static final int MAX_DECIMAL_BYTES = 4096;

    /** Beyond it a decimal keeps its exponent, and is not written out in zeros. */
    private static final int MAX_PLAIN_SCALE = 1000;

    final JsonGenerator out;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);

    /** A record is sound as far as it was read, but too large. */
    static final class LimitException extends IOException {
        private static final long serialVersionUID = 1;

        LimitException(String detail) {
            super(detail);
        }
    }

    /** A few bytes of Avro can stand for billions of nulls, so the limit holds while the JSON is written. */
    JsonWriter(long maxBytes) throws IOException {
        out = JSON.createGenerator(new FilterOutputStream(bytes) {
            @Override
            public void write(byte[] more, int offset, int length) throws IOException {
                if ((long) bytes.size() + length > maxBytes) {
                    throw new LimitException("its JSON is over schema-registry.max-json, " + maxBytes + " bytes");
                }
                bytes.write(more, offset, length);
            }
        });
    }

    /** A number where JavaScript holds it exactly, and otherwise a string, which it cannot round. */
    void integer(long value) throws IOException {
        if (-MAX_SAFE_INTEGER <= value && value <= MAX_SAFE_INTEGER) {
            out.writeNumber(value);
        } else {
            out.writeString(Long.toString(value));
        }
    }

    void unsignedInteger(long value) throws IOException {
        if (value >= 0) {
            integer(value);
        } else {
            out.writeString(Long.toUnsignedString(value));
        }
    }

    /** {@code unscaled} is in two's complement, with the highest byte first. */
    void decimal(byte[] unscaled, int scale) throws IOException {
        if (unscaled.length > MAX_DECIMAL_BYTES) {
            throw new LimitException("it has a decimal of over " + MAX_DECIMAL_BYTES + " bytes");
        }
        BigDecimal value = new BigDecimal(unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled), scale);
        out.writeString(Math.abs((long) scale) <= MAX_PLAIN_SCALE ? value.toPlainString() : value.toString());
    }

    void instant(Instant value) throws IOException {
        out.writeString(value.toString());
    }

    void time(LocalTime value) throws IOException {
        out.writeString(DateTimeFormatter.ISO_LOCAL_TIME.format(value));
    }

    /** Takes over JSON as it is, once it is known to be one value in UTF-8. */
    void copy(ByteBuffer json) throws IOException {
        String text = UTF_8.newDecoder().decode(json).toString();
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() == null || parser.skipChildren().nextToken() != null) {
                throw new IOException("not one JSON value");
            }
        }
        out.writeRawValue(text);
    }

    byte[] finish() throws IOException {
        out.close();
        return bytes.toByteArray();
    }
}
