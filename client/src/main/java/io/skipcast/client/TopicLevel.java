package io.skipcast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/**
 * Puts a name, such as a user or a Kafka key, into one level of a topic, exactly as the broker does in Kafka routes and
 * in the {@code %u} and {@code %c} of ACL patterns.
 */
public final class TopicLevel {
    private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();

    private TopicLevel() {}

    /**
     * Percent-encodes {@code % / + #}, a leading {@code $}, control characters and Unicode's non-characters, so {@code
     * cat+shop} gives {@code cat%2Bshop}.
     *
     * @throws IllegalArgumentException if the name holds half of a surrogate pair
     */
    public static String encode(String name) {
        StringBuilder level = new StringBuilder();
        name.codePoints().forEach(point -> {
            if (Character.getType(point) == Character.SURROGATE) {
                throw new IllegalArgumentException("a name must be valid Unicode");
            }
            boolean encoded = "%/+#".indexOf(point) >= 0
                    || (point == '$' && level.isEmpty())
                    || Character.isISOControl(point)
                    || (point >= 0xFDD0 && point <= 0xFDEF)
                    || (point & 0xFFFE) == 0xFFFE;
            String text = Character.toString(point);
            level.append(encoded ? HEX.formatHex(text.getBytes(UTF_8)) : text);
        });
        return level.toString();
    }
}
