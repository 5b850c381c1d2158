package io.skipcast.node.routing.interest;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Topics;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import io.skipcast.wire.MalformedException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * The layout of the Skip Graph's keys. No topic holds NUL, so it separates the fields.
 *
 * <pre>
 * E topic NUL group NUL online                a subscriber of a plain topic
 * W stem NUL rest NUL group NUL online        a subscriber of a wildcard filter, beside all others with its stem
 * P topic NUL                                 a publisher that caches one topic's route
 * Q prefix NUL                                a publisher that caches every route under a prefix
 * </pre>
 */
public final class RouteKeys {
    /** Below all of them. */
    static final Key LEAST = Key.of("");

    private RouteKeys() {}

    public static Key subscriber(Interest interest) {
        String pattern = interest.filter().pattern();
        String stem = Topics.stem(pattern);
        String group = interest.filter().group();
        String online = interest.online() ? "1" : "";
        return Key.of(
                stem.equals(pattern)
                        ? "E" + pattern + '\0' + group + '\0' + online
                        : "W" + stem + '\0' + pattern.substring(stem.length()) + '\0' + group + '\0' + online);
    }

    public static Interest interest(Key subscriberKey) {
        String[] fields = new String(subscriberKey.bytes(), StandardCharsets.UTF_8).split("\0", -1);
        int group = fields.length - 2;
        if (group != (fields[0].startsWith("W") ? 2 : 1) || fields[0].isEmpty()) {
            throw new MalformedException("not a subscriber key");
        }
        String pattern = fields[0].substring(1) + (group == 2 ? fields[1] : "");
        return new Interest(new Filter(pattern, fields[group]), !fields[group + 1].isEmpty());
    }

    /** The stem of a subscriber key's filter. Null for any other key. */
    static @Nullable String stem(Key key) {
        String text = new String(key.bytes(), StandardCharsets.UTF_8);
        return text.startsWith("E") || text.startsWith("W") ? text.substring(1, text.indexOf('\0')) : null;
    }

    public static Key topicPublisher(String topic) {
        return Key.of("P" + topic + '\0');
    }

    static Key prefixPublisher(String prefix) {
        return Key.of("Q" + prefix + '\0');
    }

    /** What a publisher key watches, as a filter. Null for any other key. */
    public static @Nullable String watched(Key key) {
        String text = new String(key.bytes(), StandardCharsets.UTF_8);
        boolean prefix = text.startsWith("Q");
        return prefix || text.startsWith("P") ? text.substring(1, text.length() - 1) + (prefix ? "#" : "") : null;
    }

    /** The ranges that hold every subscriber key that may match one of the topics. */
    public static List<KeyRange> subscribersOf(Collection<String> topics) {
        List<KeyRange> ranges = new ArrayList<>();
        Set<String> stems = new LinkedHashSet<>();
        for (String topic : topics) {
            ranges.add(startingWith("E" + topic + '\0'));
            stems.addAll(prefixes(topic + '/'));
        }
        stems.forEach(stem -> ranges.add(startingWith("W" + stem + '\0')));
        return ranges;
    }

    /** The ranges that hold every subscriber key that may match a topic under the prefix. */
    static List<KeyRange> subscribersUnder(String prefix) {
        List<KeyRange> ranges = new ArrayList<>(List.of(startingWith("E" + prefix)));
        prefixes(prefix).forEach(stem -> ranges.add(startingWith("W" + stem + (stem.equals(prefix) ? "" : "\0"))));
        return ranges;
    }

    /** The ranges that hold every publisher key whose cache a change to one of the patterns may affect. */
    public static List<KeyRange> publishersAffectedBy(Collection<String> patterns) {
        List<KeyRange> ranges = new ArrayList<>();
        Set<String> prefixes = new LinkedHashSet<>();
        for (String pattern : patterns) {
            String stem = Topics.stem(pattern);
            // A prefix that is there already came with all the shorter ones.
            int end = stem.lastIndexOf('/') + 1;
            while (prefixes.add(stem.substring(0, end)) && end > 0) {
                end = stem.lastIndexOf('/', end - 2) + 1;
            }
            if (stem.equals(pattern)) {
                ranges.add(KeyRange.exactly(topicPublisher(pattern)));
                continue;
            }
            ranges.add(startingWith("P" + stem));
            ranges.add(startingWith("Q" + stem));
            if (!stem.isEmpty()) {
                // a/# matches a as well.
                ranges.add(KeyRange.exactly(topicPublisher(stem.substring(0, stem.length() - 1))));
            }
        }
        prefixes.forEach(prefix -> ranges.add(KeyRange.exactly(prefixPublisher(prefix))));
        return ranges;
    }

    /** The empty prefix, then the text up to and including each slash. */
    static List<String> prefixes(String text) {
        List<String> prefixes = new ArrayList<>(List.of(""));
        for (int slash = text.indexOf('/'); slash >= 0; slash = text.indexOf('/', slash + 1)) {
            prefixes.add(text.substring(0, slash + 1));
        }
        return prefixes;
    }

    /** What is left of some ranges beyond a key. */
    static List<KeyRange> after(Key key, List<KeyRange> ranges) {
        Key next = Objects.requireNonNull(KeyRange.exactly(key).to());
        return ranges.stream()
                .filter(range -> range.from().compareTo(next) >= 0 || range.contains(next))
                .map(range -> range.contains(next) ? new KeyRange(next, range.to()) : range)
                .toList();
    }

    /** The part of a sorted set that lies in a range. */
    static SortedSet<Key> within(SortedSet<Key> keys, KeyRange range) {
        Key to = range.to();
        return to == null ? keys.tailSet(range.from()) : keys.subSet(range.from(), to);
    }

    private static KeyRange startingWith(String text) {
        return KeyRange.prefix(Key.of(text));
    }
}
