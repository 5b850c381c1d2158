package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A string, number or boolean inside a JSON payload. It reads no further than the field, and builds no tree. */
final class JsonField<S> implements Template.Field<S> {
    // The table of canonical names would keep those of every payload, outside any limit.
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    private static final char REPLACEMENT = 0xFFFD;

    private final List<String> path;
    private final Template.Field<S> payload;
    private final Function<S, String> advice;

    private JsonField(List<String> path, Template.Field<S> payload, Function<S, String> advice) {
        this.path = path;
        this.payload = payload;
        this.advice = advice;
    }

    /** The field at a path such as {@code teams.0.name}, or null if that is not a path. */
    static <S> @Nullable JsonField<S> of(String path, Template.Field<S> payload) {
        return of(path, payload, source -> "");
    }

    /** The same, with {@link #advice} for a payload that lacks the field. */
    static <S> @Nullable JsonField<S> of(String path, Template.Field<S> payload, Function<S, String> advice) {
        List<String> steps = List.of(path.split("\\.", -1));
        return steps.contains("") ? null : new JsonField<>(steps, payload, advice);
    }

    /** The text of a JSON string, and any other JSON as it is. */
    static byte[] unquoted(byte[] json) {
        byte[] scalar = new JsonField<byte[]>(List.of(), source -> source, source -> "").read(json);
        return scalar == null ? json : scalar;
    }

    @Override
    public String advice(S source) {
        return advice.apply(source);
    }

    @Override
    public byte @Nullable [] read(S source) {
        byte[] json = payload.read(source);
        if (json == null) {
            return null;
        }
        try (JsonParser parser = JSON.createParser(json)) {
            parser.nextToken();
            for (String step : path) {
                if (!enter(parser, step)) {
                    return null;
                }
            }
            JsonToken token = parser.currentToken();
            if (!token.isScalarValue() || token == JsonToken.VALUE_NULL) {
                return null;
            }
            String text = parser.getText();
            if (text.indexOf(REPLACEMENT) >= 0) {
                // This parser replaces what is not UTF-8, which would give different values one topic. The decoder
                // throws.
                UTF_8.newDecoder().decode(ByteBuffer.wrap(json));
            }
            return text.getBytes(UTF_8);
        } catch (IOException notJson) {
            return null;
        }
    }

    /** Moves from the start of an object or array to the value with that name or index. */
    private static boolean enter(JsonParser parser, String step) throws IOException {
        boolean array = parser.isExpectedStartArrayToken();
        if (!array && !parser.isExpectedStartObjectToken()) {
            return false;
        }
        for (int index = 0; ; index++) {
            JsonToken token = parser.nextValue();
            if (token == null || token.isStructEnd()) {
                return false;
            }
            if (step.equals(array ? Integer.toString(index) : parser.currentName())) {
                return true;
            }
            parser.skipChildren();
        }
    }
}
