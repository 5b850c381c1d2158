package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.ConfigSection;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The values under one key, or all of them where that key is empty. An empty value counts as not set. */
final class Section implements ConfigSection {
    private static final int MAX_SHOWN = 60;

    private final Values values;
    private final String prefix;

    Section(Values values, String key) {
        this.values = values;
        this.prefix = key.isEmpty() ? "" : key + ".";
    }

    /** Reads a value with a parser whose {@link IllegalArgumentException} says what was expected. */
    <T> Optional<T> parse(String key, Function<String, T> parser) {
        return text(key).map(text -> parse(key, text, parser));
    }

    <T> T parse(String key, String text, Function<String, T> parser) {
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            String shown = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
            throw error(key, "expected " + e.getMessage() + ", not \"" + shown + "\"");
        }
    }

    @Override
    public boolean isEmpty() {
        return values.startingWith(prefix).isEmpty();
    }

    @Override
    public Optional<String> text(String key) {
        return Optional.ofNullable(values.ask(prefix + key)).map(Value::text).filter(text -> !text.isBlank());
    }

    @Override
    public String requiredText(String key) {
        return text(key).orElseThrow(() -> {
            String hint = values.notAsked().stream()
                    .filter(other -> other.startsWith(prefix) && Spelling.edits(other, prefix + key) <= 2)
                    .findFirst()
                    .map(other -> "; is " + other + " misspelt?")
                    .orElse("");
            return error(key, "a value is required" + hint);
        });
    }

    @Override
    public long number(String key, long fallback, long min, long max) {
        return parse(key, text -> Units.number(text, min, max)).orElse(fallback);
    }

    @Override
    public boolean flag(String key, boolean fallback) {
        return parse(key, Units::flag).orElse(fallback);
    }

    @Override
    public Optional<Duration> duration(String key) {
        return parse(key, Units::duration);
    }

    @Override
    public long bytes(String key, long fallback) {
        return parse(key, Units::bytes).orElse(fallback);
    }

    @Override
    public <E extends Enum<E>> E choice(String key, E fallback) {
        return parse(key, text -> Units.choice(text, fallback.getDeclaringClass()))
                .orElse(fallback);
    }

    @Override
    public Optional<Path> path(String key) {
        Value value = values.ask(prefix + key);
        Path directory = value == null ? null : value.directory();
        return parse(key, text -> {
            try {
                return directory == null
                        ? Path.of(text)
                        : directory.resolve(text).normalize();
            } catch (InvalidPathException e) {
                throw new IllegalArgumentException("a path", e);
            }
        });
    }

    @Override
    public List<String> texts(String key) {
        Stream<String> inline = text(key).stream().flatMap(text -> Stream.of(text.split(",")));
        Stream<String> listed = values.elements(prefix + key).stream()
                .flatMap(element -> text(element.substring(prefix.length())).stream());
        return Stream.concat(inline, listed)
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .toList();
    }

    @Override
    public Map<String, String> map(String key) {
        String start = prefix + key + ".";
        Map<String, String> map = new LinkedHashMap<>();
        values.startingWith(start).forEach((full, value) -> {
            values.ask(full);
            String name = Values.withoutLastIndex(full.substring(start.length()));
            boolean list = full.length() > start.length() + name.length();
            map.computeIfAbsent(name, absent -> list ? String.join(",", texts(key + "." + name)) : value.text());
        });
        rejectPlainValue(key, "names with values");
        return Collections.unmodifiableMap(map);
    }

    @Override
    public ConfigSection section(String key) {
        rejectPlainValue(key, "a section");
        return new Section(values, prefix + key);
    }

    @Override
    public List<ConfigSection> sections(String key) {
        ConfigSection single = section(key);
        Stream<ConfigSection> listed =
                values.elements(prefix + key).stream().map(element -> section(element.substring(prefix.length())));
        return Stream.concat(Stream.of(single), listed)
                .filter(section -> !section.isEmpty())
                .toList();
    }

    @Override
    public ConfigException error(String key, String problem) {
        String origin =
                values.originNear(prefix + key).map(where -> where + ": ").orElse("");
        return new ConfigException(origin + prefix + key + ": " + problem);
    }

    private void rejectPlainValue(String key, String expected) {
        if (values.holdsText(prefix + key)) {
            throw error(key, "expected " + expected + ", not a plain value");
        }
    }
}
