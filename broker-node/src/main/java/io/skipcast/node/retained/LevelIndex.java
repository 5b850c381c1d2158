package io.skipcast.node.retained;

import io.skipcast.node.model.Topics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/**
 * A shard's topics, hashed by some of their levels. It serves the filters of one shape: those that name just these levels,
 * as {@code +/device7/commands} names the second and third. It holds one reference for each topic, and no text.
 */
final class LevelIndex {
    /** The shape of a filter that names no level after a wildcard, and so is served by the order of the topics. */
    static final long NO_SHAPE = 0;

    private static final int TOPICS_PER_BUCKET = 8;
    private static final int BUILT_PER_STEP = 256;
    private static final int NO_BUCKET = -1;

    long usedAtMillis;

    private final long shape;
    private final NavigableSet<String> topics;
    /** Each is in the order of topics. */
    private final List<List<String>> buckets;
    /** The last topic that has been taken in, or null once they all have. */
    private @Nullable String builtUpTo = "";

    /** The owner of {@code topics} reports each change to them. */
    LevelIndex(long shape, NavigableSet<String> topics) {
        this.shape = shape;
        this.topics = topics;
        buckets = new ArrayList<>(Collections.nCopies(1 + topics.size() / TOPICS_PER_BUCKET, List.of()));
    }

    /** One bit for each of the first 64 levels that the pattern names. */
    static long shapeOf(String pattern) {
        long named = 0;
        boolean afterWildcard = false;
        boolean namedAfterWildcard = false;
        int start = 0;
        for (long level = 1; level != 0 && start <= pattern.length(); level <<= 1) {
            if (pattern.startsWith("+", start) || pattern.startsWith("#", start)) {
                afterWildcard = true;
            } else {
                named |= level;
                namedAfterWildcard = afterWildcard;
            }
            start = Topics.levelEnd(pattern, start) + 1;
        }
        return namedAfterWildcard ? named : NO_SHAPE;
    }

    /** Takes in the next few topics. True once it has them all. */
    boolean build() {
        if (builtUpTo != null) {
            Iterator<String> rest = topics.tailSet(builtUpTo, false).iterator();
            for (int left = BUILT_PER_STEP; left > 0 && rest.hasNext(); left--) {
                builtUpTo = rest.next();
                add(builtUpTo);
            }
            builtUpTo = rest.hasNext() ? builtUpTo : null;
        }
        return builtUpTo == null;
    }

    /** Whether the topics have grown so many that it is worth starting again, with more buckets. */
    boolean isCrowded() {
        return topics.size() > 4L * TOPICS_PER_BUCKET * buckets.size();
    }

    /** For a topic that is new. */
    void add(String topic) {
        int number = bucketOf(topic);
        if (number != NO_BUCKET && (builtUpTo == null || topic.compareTo(builtUpTo) <= 0)) {
            if (buckets.get(number).isEmpty()) {
                buckets.set(number, new ArrayList<>(TOPICS_PER_BUCKET));
            }
            List<String> bucket = buckets.get(number);
            bucket.add(placeAfter(topic, bucket), topic);
        }
    }

    void remove(String topic) {
        int number = bucketOf(topic);
        int place = number == NO_BUCKET ? -1 : Collections.binarySearch(buckets.get(number), topic);
        if (place >= 0) {
            buckets.get(number).remove(place);
        }
    }

    /** The topics after one that a pattern of this shape could match, in order. */
    List<String> candidates(String pattern, String after) {
        List<String> bucket = buckets.get(bucketOf(pattern));
        return bucket.subList(placeAfter(after, bucket), bucket.size());
    }

    private static int placeAfter(String topic, List<String> bucket) {
        int found = Collections.binarySearch(bucket, topic);
        return found < 0 ? -found - 1 : found + 1;
    }

    /** A topic with too few levels for the shape has none. */
    private int bucketOf(String text) {
        long hash = 0;
        int start = 0;
        for (long levels = shape; levels != 0; levels >>>= 1) {
            if (start > text.length()) {
                return NO_BUCKET;
            }
            int end = Topics.levelEnd(text, start);
            for (int i = start; (levels & 1) != 0 && i < end; i++) {
                hash = (hash + text.charAt(i)) * 0x9E3779B97F4A7C15L;
            }
            hash = Long.rotateLeft(hash, 31) * 0x9E3779B97F4A7C15L;
            start = end + 1;
        }
        return (int) (hash >>> 33) % buckets.size();
    }
}
