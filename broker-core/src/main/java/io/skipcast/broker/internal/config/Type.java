package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Topics;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A form that a setting's value takes.
 *
 * @param name what the reference calls it
 */
public record Type<T>(String name, BiFunction<Section, String, Optional<T>> reader) {
    static final Type<String> TEXT = new Type<>("text", (section, key) -> section.parse(key, text -> text));
    static final Type<Path> PATH = new Type<>("path", Section::path);
    static final Type<Boolean> FLAG = parsed("flag", Units::flag);
    static final Type<Long> SIZE = size("1KiB", "1024TiB");
    static final Type<Duration> TIME = time("1ms", "1d");
    static final Type<Integer> COUNT = number(1, Integer.MAX_VALUE);
    static final Type<String> ADDRESS = parsed("host:port", text -> address(text, true));
    static final Type<String> NAME =
            matching("text", "[A-Za-z0-9][A-Za-z0-9._-]{0,127}", "up to 128 letters, digits, dots, dashes and _");
    static final Type<String> HOST =
            matching("host", "[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[\\w:.%]*", "a host, with no port");
    static final Type<String> WEBSOCKET_URL = matching("URL", "wss?://\\S+", "a URL that starts with ws:// or wss://");
    static final Type<Integer> PORT = number("port", 0, 65_535);

    /** A port that {@code off} leaves closed. */
    static final Type<Integer> OPTIONAL_PORT = new Type<>(
            "port or `off`",
            (section, key) -> section.text(key)
                    .filter(text -> !text.strip().matches("(?i)off|false|none"))
                    .flatMap(text -> PORT.reader.apply(section, key)));

    /** Milliseconds, from 0 for always to the largest for never. */
    static final Type<Long> FSYNC = parsed("time, `always` or `never`", text -> switch (text.toLowerCase(Locale.ROOT)) {
        case "always" -> 0L;
        case "never" -> Long.MAX_VALUE;
        default -> Units.duration(text).toMillis();
    });

    static final Type<List<String>> TEXTS = new Type<>("list", (section, key) -> Optional.of(section.texts(key)));

    static final Type<List<String>> ADDRESSES = new Type<>(
            "list of host:port",
            (section, key) -> Optional.of(section.texts(key).stream()
                    .map(text -> section.parse(key, text, element -> address(element, false)))
                    .toList()));

    static final Type<List<String>> FILTERS = new Type<>(
            "list of filters",
            (section, key) -> Optional.of(section.texts(key).stream()
                    .map(text -> section.parse(
                            key, text, element -> Filter.parse(element).pattern()))
                    .toList()));

    static final Type<List<QueueBudget.Rule>> OVERFLOW_RULES = new Type<>(
            "list of `{filter, policy}`",
            (section, key) -> Optional.of(
                    section.sections(key).stream().map(Type::overflowRule).toList()));

    static Type<Integer> number(int min, int max) {
        return number("number", min, max);
    }

    static Type<Long> size(String min, String max) {
        return parsed("size", text -> {
            long bytes = Units.bytes(text);
            return require(bytes >= Units.bytes(min) && bytes <= Units.bytes(max), bytes, min + " to " + max);
        });
    }

    static Type<Duration> time(String min, String max) {
        return parsed("time", text -> {
            Duration time = Units.duration(text);
            boolean valid = time.compareTo(Units.duration(min)) >= 0 && time.compareTo(Units.duration(max)) <= 0;
            return require(valid, time, min + " to " + max);
        });
    }

    static Type<String> oneOf(String... words) {
        return parsed("`" + String.join("`, `", words) + "`", text -> Units.oneOf(text, List.of(words)));
    }

    private static Type<Integer> number(String name, int min, int max) {
        return parsed(name, text -> (int) Units.number(text, min, max));
    }

    private static Type<String> matching(String name, String regex, String expected) {
        return parsed(name, text -> require(text.matches(regex), text, expected));
    }

    private static <T> Type<T> parsed(String name, Function<String, T> parser) {
        return new Type<>(name, (section, key) -> section.parse(key, parser));
    }

    private static <T> T require(boolean valid, T value, String expected) {
        if (!valid) {
            throw new IllegalArgumentException(expected);
        }
        return value;
    }

    private static String address(String text, boolean portRequired) {
        int port;
        try {
            port = HostPort.parse(text, -1).port();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("host:port", e);
        }
        return require(port >= 0 || !portRequired, text, "host:port");
    }

    private static QueueBudget.Rule overflowRule(ConfigSection rule) {
        Overflow policy = rule.choice("policy", Overflow.DROP_OLDEST);
        String filter = rule.requiredText("filter");
        rule.requiredText("policy");
        String problem = Topics.filterProblem(filter);
        if (problem != null) {
            throw rule.error("filter", problem);
        }
        return new QueueBudget.Rule(filter, policy);
    }
}
