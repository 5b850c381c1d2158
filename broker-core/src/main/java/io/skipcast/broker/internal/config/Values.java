package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The merged configuration, flat: {@code kafka.in[0].from} is one key. It remembers which keys have been asked for, so
 * that those left over are the unknown ones.
 */
final class Values {
    private static final Pattern INDEX = Pattern.compile("\\[(\\d{1,9})]");
    private static final Pattern LAST_INDEX = Pattern.compile("\\[\\d+]$");

    private final NavigableMap<String, Value> byKey = emptyLayer();
    private final Set<String> asked = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    static NavigableMap<String, Value> emptyLayer() {
        return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    }

    /** Lays values over those already here. A list of plain values is replaced whole. */
    void overlay(Map<String, Value> layer) {
        for (String key : layer.keySet()) {
            String list = withoutLastIndex(key);
            byKey.remove(list);
            startingWith(list + "[").clear();
        }
        byKey.putAll(layer);
    }

    static String withoutLastIndex(String key) {
        return LAST_INDEX.matcher(key).replaceFirst("");
    }

    @Nullable
    Value ask(String key) {
        asked.add(key);
        return byKey.get(key);
    }

    boolean holdsText(String key) {
        Value value = byKey.get(key);
        return value != null && !value.text().isBlank();
    }

    SortedMap<String, Value> startingWith(String prefix) {
        return byKey.subMap(prefix, prefix + Character.MAX_VALUE);
    }

    /** The keys {@code list[0]}, {@code list[1]} and so on that hold anything, in order. */
    List<String> elements(String list) {
        return startingWith(list + "[").keySet().stream()
                .map(key -> INDEX.matcher(key.substring(list.length())))
                .filter(Matcher::lookingAt)
                .map(index -> Integer.parseInt(index.group(1)))
                .distinct()
                .sorted()
                .map(position -> list + "[" + position + "]")
                .toList();
    }

    /** Where a key, something inside it, or else the nearest section around it was given. */
    Optional<String> originNear(String key) {
        return Stream.concat(Stream.ofNullable(byKey.get(key)), inside(key))
                .map(Value::origin)
                .filter(origin -> !origin.equals(Value.DEFAULT))
                .findFirst()
                .or(() -> key.contains(".") ? originNear(key.substring(0, key.lastIndexOf('.'))) : Optional.empty());
    }

    private Stream<Value> inside(String key) {
        return Stream.concat(startingWith(key + ".").values().stream(), startingWith(key + "[").values().stream());
    }

    List<String> notAsked() {
        return byKey.keySet().stream().filter(key -> !asked.contains(key)).toList();
    }

    void rejectUnknownKeys() {
        for (String key : notAsked()) {
            String origin = Objects.requireNonNull(byKey.get(key)).origin();
            throw new ConfigException(origin + ": " + complaintAbout(key));
        }
    }

    private String complaintAbout(String key) {
        for (String known : asked) {
            boolean within = key.regionMatches(true, 0, known + ".", 0, known.length() + 1)
                    || key.regionMatches(true, 0, known + "[", 0, known.length() + 1);
            if (within) {
                return known + " takes a plain value, so " + key + " is not a setting";
            }
        }
        return "unknown key " + key + "; the nearest is " + Spelling.nearest(key, asked);
    }
}
