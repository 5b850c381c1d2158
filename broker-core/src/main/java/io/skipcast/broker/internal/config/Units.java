package io.skipcast.broker.internal.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads values as people write them. An {@link IllegalArgumentException} says what was expected. */
public final class Units {
    private static final Pattern QUANTITY = Pattern.compile("(\\d[\\d_]{0,24}(?:\\.\\d{1,12})?)\\h*(\\p{L}*)");

    private Units() {}

    public static Duration duration(String text) {
        String expected = "a time with its unit, such as 500ms, 30s or 5m";
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher quantity = quantity(text, expected);
        long nanos = switch (quantity.group(2).toLowerCase(Locale.ROOT)) {
            case "ns" -> 1;
            case "us", "\u00b5s", "\u03bcs" -> 1_000;
            case "ms" -> 1_000_000;
            case "s", "sec", "second", "seconds" -> TimeUnit.SECONDS.toNanos(1);
            case "m", "min", "minute", "minutes" -> TimeUnit.MINUTES.toNanos(1);
            case "h", "hour", "hours" -> TimeUnit.HOURS.toNanos(1);
            case "d", "day", "days" -> TimeUnit.DAYS.toNanos(1);
            default -> throw new IllegalArgumentException(expected);
        };
        return Duration.ofNanos(times(quantity, nanos, "a time under 292 years"));
    }

    public static long bytes(String text) {
        String expected = "a size, such as 512KiB, 16MiB or 1GB";
        Matcher quantity = quantity(text, expected);
        long bytes = switch (quantity.group(2).toLowerCase(Locale.ROOT)) {
            case "", "b" -> 1;
            case "k", "ki", "kib" -> 1L << 10;
            case "m", "mi", "mib" -> 1L << 20;
            case "g", "gi", "gib" -> 1L << 30;
            case "t", "ti", "tib" -> 1L << 40;
            case "kb" -> 1_000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            case "tb" -> 1_000_000_000_000L;
            default -> throw new IllegalArgumentException(expected);
        };
        return times(quantity, bytes, "a size under 8EiB");
    }

    static long number(String text, long min, long max) {
        String expected = "a whole number from " + min + " to " + max;
        long number;
        try {
            number = Long.parseLong(text.replace("_", ""));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(expected, e);
        }
        if (number < min || number > max) {
            throw new IllegalArgumentException(expected);
        }
        return number;
    }

    static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("true or false");
        };
    }

    static String oneOf(String text, List<String> words) {
        String word = text.toLowerCase(Locale.ROOT).replace('_', '-');
        if (!words.contains(word)) {
            throw new IllegalArgumentException("one of " + String.join(", ", words));
        }
        return word;
    }

    static <E extends Enum<E>> E choice(String text, Class<E> type) {
        List<String> words = words(type);
        return type.getEnumConstants()[words.indexOf(oneOf(text, words))];
    }

    private static List<String> words(Class<? extends Enum<?>> type) {
        return Stream.of(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
    }

    private static Matcher quantity(String text, String expected) {
        Matcher quantity = QUANTITY.matcher(text);
        if (!quantity.matches()) {
            throw new IllegalArgumentException(expected);
        }
        return quantity;
    }

    private static long times(Matcher quantity, long unit, String expected) {
        try {
            BigDecimal amount = new BigDecimal(quantity.group(1).replace("_", ""));
            return amount.multiply(BigDecimal.valueOf(unit)).toBigInteger().longValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
