package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.model.Topics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Topic filters, arranged for matching on the hot path. */
final class FilterSet {
    static final FilterSet EMPTY = new FilterSet(List.of());

    private final List<String> filters;
    private final Set<String> exact = new HashSet<>();
    private final String[] wild;

    private FilterSet(List<String> filters) {
        this.filters = filters;
        filters.stream().filter(filter -> !Topics.hasWildcard(filter)).forEach(exact::add);
        this.wild = filters.stream().filter(Topics::hasWildcard).toArray(String[]::new);
    }

    static FilterSet of(Stream<String> filters) {
        List<String> distinct = filters.distinct().toList();
        return distinct.isEmpty() ? EMPTY : new FilterSet(distinct);
    }

    boolean matches(String topic) {
        if (this == EMPTY) {
            return false;
        }
        for (String filter : wild) {
            if (Topics.matches(filter, topic)) {
                return true;
            }
        }
        return !exact.isEmpty() && exact.contains(topic);
    }

    /** Whether some topic matches both this filter and one of the set. */
    boolean overlaps(String filter) {
        String[] levels = levels(filter);
        return filters.stream().anyMatch(own -> overlap(levels(own), levels));
    }

    /** Whether one of the set matches every topic that this filter does. */
    boolean covers(String filter) {
        String[] levels = levels(filter);
        return filters.stream().anyMatch(own -> covers(levels(own), levels));
    }

    private static boolean overlap(String[] a, String[] b) {
        if (a[0].startsWith("$") != b[0].startsWith("$")) {
            return false;
        }
        for (int i = 0; i < Math.max(a.length, b.length); i++) {
            if (is("#", a, i) || is("#", b, i)) {
                return true;
            }
            if (i == a.length || i == b.length || !(is("+", a, i) || is("+", b, i) || a[i].equals(b[i]))) {
                return false;
            }
        }
        return true;
    }

    private static boolean covers(String[] outer, String[] inner) {
        if (outer[0].startsWith("$") != inner[0].startsWith("$")) {
            return false;
        }
        for (int i = 0; i < outer.length; i++) {
            if (is("#", outer, i)) {
                return true;
            }
            if (is("#", inner, i)) {
                // Every topic has a first level, so there +/# is as wide as #.
                return i == 0 && is("+", outer, 0) && is("#", outer, 1);
            }
            if (i == inner.length || !(is("+", outer, i) || outer[i].equals(inner[i]))) {
                return false;
            }
        }
        return outer.length == inner.length;
    }

    private static boolean is(String wildcard, String[] levels, int index) {
        return index < levels.length && levels[index].equals(wildcard);
    }

    private static String[] levels(String filter) {
        return filter.split("/", -1);
    }
}
