package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.TopicLevel;

/** Turns any bytes into text that every MQTT client accepts. */
final class Escapes {
    private Escapes() {}

    /** Clean text as it is. Anything else is percent-encoded as a level of a topic would be. */
    static String text(byte[] value) {
        String text = new String(value, UTF_8);
        return text.indexOf('\uFFFD') < 0 && isClean(text) ? text : TopicLevel.encode(value);
    }

    /** A client may close its connection over a control character or a non-character. */
    static boolean isClean(String text) {
        return text.codePoints()
                .noneMatch(point -> Character.isISOControl(point)
                        || (point >= 0xFDD0 && point <= 0xFDEF)
                        || (point & 0xFFFE) == 0xFFFE);
    }
}
