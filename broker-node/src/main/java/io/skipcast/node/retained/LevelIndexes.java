package io.skipcast.node.retained;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * A shard's {@link LevelIndex} for each shape of filter in use. The reads that would gain by one build it, a step each, so
 * topics that nobody searches in this way cost no memory, and loading a shard costs no time.
 */
final class LevelIndexes {
    private static final int MAX_SHAPES = 8;
    private static final long IDLE_MILLIS = 600_000;

    private final NavigableSet<String> topics;
    private final Map<Long, LevelIndex> byShape = new LinkedHashMap<>();

    /** The owner of {@code topics} reports each change to them. */
    LevelIndexes(NavigableSet<String> topics) {
        this.topics = topics;
    }

    /** The topics after one that a pattern could match, in order. Empty if no index is ready to tell. */
    Optional<List<String>> candidates(String pattern, String after, long nowMillis) {
        long shape = LevelIndex.shapeOf(pattern);
        LevelIndex index = byShape.get(shape);
        if (shape == LevelIndex.NO_SHAPE || (index == null && byShape.size() == MAX_SHAPES)) {
            return Optional.empty();
        }
        if (index == null || index.isCrowded()) {
            index = new LevelIndex(shape, topics);
            byShape.put(shape, index);
        }
        index.usedAtMillis = nowMillis;
        return index.build() ? Optional.of(index.candidates(pattern, after)) : Optional.empty();
    }

    void add(String topic) {
        byShape.values().forEach(index -> index.add(topic));
    }

    void remove(String topic) {
        byShape.values().forEach(index -> index.remove(topic));
    }

    void dropIdle(long nowMillis) {
        byShape.values().removeIf(index -> nowMillis - index.usedAtMillis > IDLE_MILLIS);
    }
}
