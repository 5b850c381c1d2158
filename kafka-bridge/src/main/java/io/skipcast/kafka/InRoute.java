package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import io.skipcast.kafka.internal.RegistryDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * From Kafka to MQTT.
 *
 * @param topics what it reads, unless it has a pattern
 * @param lookBack how long before the broker's start a partition with no committed offset begins; null for its earliest
 * @param echo whether it also delivers what this cluster's out routes wrote
 * @param windowBytes how much may await the cluster's acknowledgement, all partitions together
 * @param loadLastValues whether a route that retains first loads the last values; empty for compacted topics only
 * @param replay how far back subscribers may start, or null if they may not
 */
record InRoute(
        String name,
        String group,
        List<String> topics,
        @Nullable Pattern pattern,
        RecordMapper mapper,
        @Nullable Duration lookBack,
        @Nullable Duration maxAge,
        @Nullable String deadLetterTopic,
        boolean echo,
        long windowBytes,
        Optional<Boolean> loadLastValues,
        @Nullable Duration replay) {
    private static final long DEFAULT_WINDOW_BYTES = 4 << 20;

    static InRoute read(ConfigSection section, ClientProperties clients, @Nullable RegistryDecoder registry) {
        List<String> topics = section.texts("from").stream()
                .map(topic -> KafkaNames.checked(section, "from", topic))
                .distinct()
                .sorted()
                .toList();
        Pattern pattern =
                section.text("pattern").map(text -> compile(section, text)).orElse(null);
        if (topics.isEmpty() == (pattern == null)) {
            throw section.error("from", "give either from, with Kafka topics, or pattern, with a regular expression");
        }
        // The name is part of the group, so it must not depend on the route's place in the list.
        String source = pattern == null ? String.join(",", topics) : pattern.pattern();
        String name = KafkaNames.read(section, "name").orElse(KafkaNames.from(source));
        Duration maxAge = section.duration("max-age").orElse(null);
        if (maxAge != null && maxAge.isZero()) {
            throw section.error("max-age", "0 would skip every record; leave it out to skip none");
        }
        RecordMapper mapper = RecordMapper.read(section, new RecordFormats(section, registry));
        return new InRoute(
                name,
                section.text("group").map(String::strip).orElse(clients.groupId() + "." + name),
                topics,
                pattern,
                mapper,
                lookBack(section, clients),
                maxAge,
                KafkaNames.read(section, "dead-letter").orElse(null),
                section.flag("echo", false),
                section.bytes("window", DEFAULT_WINDOW_BYTES),
                section.text("load-last-values").map(given -> section.flag("load-last-values", false)),
                replay(section, mapper));
    }

    /** Stands for what it reads. */
    int source() {
        return (pattern == null ? String.join(",", topics) : pattern.pattern()).hashCode();
    }

    boolean reads(String topic) {
        return pattern == null ? topics.contains(topic) : pattern.matcher(topic).matches();
    }

    private static @Nullable Duration replay(ConfigSection section, RecordMapper mapper) {
        Duration replay = section.duration("replay").orElse(null);
        if (replay != null && replay.isZero()) {
            throw section.error("replay", "0 would allow no replay; leave it out for that");
        }
        if (replay != null && mapper.searchesForTombstones()) {
            throw section.error(
                    "replay",
                    "with retain and a JSON field in the topic, a replay could not tell which topics a tombstone cleared; leave out retain, or make the topic from the key");
        }
        return replay;
    }

    private static Pattern compile(ConfigSection section, String text) {
        try {
            return Pattern.compile(text.strip());
        } catch (PatternSyntaxException e) {
            throw section.error("pattern", "not a regular expression: " + e.getDescription());
        }
    }

    private static @Nullable Duration lookBack(ConfigSection section, ClientProperties clients) {
        String start = section.text("start").orElse(clients.defaultStart()).strip();
        if (start.equalsIgnoreCase("earliest")) {
            return null;
        }
        if (start.equalsIgnoreCase("latest")) {
            return Duration.ZERO;
        }
        if (!Character.isDigit(start.charAt(0))) {
            throw section.error("start", "expected earliest, latest or a time such as 1h, not \"" + start + "\"");
        }
        return section.duration("start").orElseThrow();
    }
}
