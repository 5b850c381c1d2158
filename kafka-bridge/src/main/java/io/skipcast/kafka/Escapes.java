package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/**
 * Turns any bytes into text that every MQTT client accepts, by percent-encoding as in a URL. Besides what MQTT forbids,
 * it encodes control characters and non-characters, for which a client may close its connection.
 */
final class Escapes {
    private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();
    private static final String RESERVED_IN_LEVEL = "%/+#";

    private Escapes() {}

    /** Appends one level of a topic, or part of one. Different bytes always give different text. */
    static void appendLevel(StringBuilder topic, byte[] value) {
        int start = 0;
        if (value.length > 0 && value[0] == '$') {
            topic.append("%24");
            start = 1;
        }
        append(topic, value, start, RESERVED_IN_LEVEL);
    }

    /** Clean text as it is. Anything else is encoded, its own percent signs too. */
    static String text(byte[] value) {
        String text = new String(value, UTF_8);
        if (text.indexOf('\uFFFD') < 0 && isClean(text)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        append(escaped, value, 0, "%");
        return escaped.toString();
    }

    static boolean isClean(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (!isClean(point)) {
                return false;
            }
            i += Character.charCount(point);
        }
        return true;
    }

    private static boolean isClean(int point) {
        boolean nonCharacter = (point >= 0xFDD0 && point <= 0xFDEF) || (point & 0xFFFE) == 0xFFFE;
        return !nonCharacter && !Character.isISOControl(point);
    }

    private static void append(StringBuilder out, byte[] value, int start, String reserved) {
        int next = start;
        while (next < value.length && value[next] >= 0) {
            appendPoint(out, value[next++], reserved);
        }
        if (next < value.length) {
            appendBeyondAscii(out, ByteBuffer.wrap(value, next, value.length - next), reserved);
        }
    }

    private static void appendBeyondAscii(StringBuilder out, ByteBuffer bytes, String reserved) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer decoded = CharBuffer.allocate(bytes.remaining());
        while (bytes.hasRemaining()) {
            CoderResult result = decoder.decode(bytes, decoded.clear(), true);
            decoded.flip().codePoints().forEach(point -> appendPoint(out, point, reserved));
            if (result.isError()) {
                HEX.formatHex(out, new byte[] {bytes.get()});
            }
        }
    }

    private static void appendPoint(StringBuilder out, int point, String reserved) {
        if (point > '/' && point <= '~') {
            // Letters and digits, and nothing that is ever reserved.
            out.append((char) point);
        } else if (isClean(point) && reserved.indexOf(point) < 0) {
            out.appendCodePoint(point);
        } else {
            HEX.formatHex(out, Character.toString(point).getBytes(UTF_8));
        }
    }
}
