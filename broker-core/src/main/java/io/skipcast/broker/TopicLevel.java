package io.skipcast.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/**
 * Puts a name, such as a user, a client id or a Kafka key, into one level of a topic. Kafka routes and the {@code %u}
 * and {@code %c} of ACL patterns follow this rule, so build a user's topic with it too.
 *
 * <p>These are percent-encoded as in a URL: {@code % / + #}, a leading {@code $}, control characters, Unicode's
 * non-characters, and whatever is not valid UTF-8. All else stays as it is, and the empty name is the empty level.
 * Different names always give different levels, since percent-decoding gives the name back.
 */
public final class TopicLevel {
    private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();

    private TopicLevel() {}

    /** Returns the level for a name: {@code cat+shop} gives {@code cat%2Bshop}. */
    public static String encode(String name) {
        StringBuilder level = new StringBuilder(name.length());
        append(level, name);
        return level.toString();
    }

    /** Returns the level for a name in bytes. Text in UTF-8 gives the same level as its string. */
    public static String encode(byte[] name) {
        if (isPlain(name)) {
            return new String(name, UTF_8);
        }
        StringBuilder level = new StringBuilder(name.length);
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(name);
        CharBuffer text = CharBuffer.allocate(name.length);
        while (bytes.hasRemaining()) {
            boolean malformed = decoder.decode(bytes, text.clear(), true).isError();
            append(level, text.flip());
            if (malformed) {
                HEX.formatHex(level, new byte[] {bytes.get()});
            }
        }
        return level.toString();
    }

    /** Whether it is ASCII with nothing to encode, as nearly every key of a record is. */
    private static boolean isPlain(byte[] name) {
        for (byte b : name) {
            if (b < ' ' || b == 0x7F || b == '%' || b == '/' || b == '+' || b == '#' || b == '$') {
                return false;
            }
        }
        return true;
    }

    private static void append(StringBuilder level, CharSequence text) {
        for (int i = 0; i < text.length(); ) {
            int point = Character.codePointAt(text, i);
            i += Character.charCount(point);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                // Half of a pair has no UTF-8. The JDK would write "?", which is another name.
                HEX.formatHex(level, new byte[] {(byte) 0xED, continuation(point >> 6), continuation(point)});
            } else if (isReserved(point) || (point == '$' && level.isEmpty())) {
                HEX.formatHex(level, Character.toString(point).getBytes(UTF_8));
            } else {
                level.appendCodePoint(point);
            }
        }
    }

    /** A client may close its connection over a control character or a non-character in a topic. */
    private static boolean isReserved(int point) {
        boolean nonCharacter = (point >= 0xFDD0 && point <= 0xFDEF) || (point & 0xFFFE) == 0xFFFE;
        return "%/+#".indexOf(point) >= 0 || Character.isISOControl(point) || nonCharacter;
    }

    private static byte continuation(int bits) {
        return (byte) (0x80 | (bits & 0x3F));
    }
}
