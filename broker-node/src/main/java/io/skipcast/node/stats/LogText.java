package io.skipcast.node.stats;

import org.jspecify.annotations.Nullable;

/** Makes a client's text safe to log. */
public final class LogText {
    private static final int MAX_FIELD_CHARS = 256;

    private LogText() {}

    /** No text can end the field or the line, move a terminal's cursor, or turn the writing direction. */
    public static String quote(@Nullable String text) {
        if (text == null) {
            return "-";
        }
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints().limit(MAX_FIELD_CHARS).forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> quoted.append("\\u%04X".formatted(point));
                default ->
                    quoted.append(point == '"' || point == '\\' ? "\\" : "").appendCodePoint(point);
            }
        });
        return quoted + (text.codePointCount(0, text.length()) > MAX_FIELD_CHARS ? "\"..." : "\"");
    }
}
