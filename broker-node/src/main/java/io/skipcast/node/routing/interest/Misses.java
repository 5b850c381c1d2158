package io.skipcast.node.routing.interest;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts lookups, to tell which topics and prefixes are worth a {@link CachedRoute}. Its memory is bounded. */
final class Misses {
    /** How many different cold topics under one prefix make it worth watching whole. */
    private static final int PREFIX_THRESHOLD = 64;

    private static final int REMEMBERED_CHARS = 1 << 20;

    private final Set<String> topics = new HashSet<>();
    private final Map<String, Integer> prefixes = new HashMap<>();
    private long chars;

    /** True if the topic was looked up before. */
    boolean repeats(String topic) {
        if (chars > REMEMBERED_CHARS) {
            clear();
        }
        boolean first = topics.add(topic);
        chars += first ? topic.length() + 16 : 0;
        return !first;
    }

    /** Counts a new topic, and returns the deepest prefix that has most of the misses once there are enough. */
    @Nullable
    String busyPrefix(String topic) {
        List<String> shortestFirst = RouteKeys.prefixes(topic);
        String busiest = null;
        int total = 0;
        for (String prefix : shortestFirst) {
            int count = prefixes.merge(prefix, 1, Integer::sum);
            chars += count == 1 ? prefix.length() + 16 : 0;
            total = Math.max(total, count);
            busiest = 2 * count > PREFIX_THRESHOLD ? prefix : busiest;
        }
        if (total < PREFIX_THRESHOLD) {
            return null;
        }
        prefixes.clear();
        return busiest;
    }

    void clear() {
        topics.clear();
        prefixes.clear();
        chars = 0;
    }
}
