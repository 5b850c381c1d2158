package io.skipcast.node.where;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/**
 * The values of fields and expressions: a {@link String}, a {@link Boolean}, a {@link BigDecimal} with no trailing zeros, or
 * one of these. Numbers are exact, so that two 64-bit ids never compare as equal.
 */
public enum Values {
    /** JSON's null, and a field that is missing. */
    NULL,
    /** An object, an array, or a number too large to read. It equals nothing. */
    OPAQUE;

    private static final int MAX_NUMBER_CHARS = 100;
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,4})?");

    /** The number or boolean that JSON spells so, or else {@link #OPAQUE}. */
    public static Object spelled(String text) {
        if (text.equals("true") || text.equals("false")) {
            return Boolean.valueOf(text);
        }
        return text.length() <= MAX_NUMBER_CHARS && NUMBER.matcher(text).matches()
                ? new BigDecimal(text).stripTrailingZeros()
                : OPAQUE;
    }
}
