package io.skipcast.node.model;

import org.jspecify.annotations.Nullable;

/** MQTT's rules for topic names and filters. */
public final class Topics {
    private Topics() {}

    public static boolean hasWildcard(String text) {
        return text.indexOf('+') >= 0 || text.indexOf('#') >= 0;
    }

    /** What is wrong with a topic name, or null. */
    public static @Nullable String nameProblem(String topic) {
        return hasWildcard(topic) ? "a topic name cannot hold + or #" : textProblem(topic);
    }

    /** What is wrong with a filter (less any {@code $share/group/}), or null. */
    public static @Nullable String filterProblem(String filter) {
        int last = filter.length() - 1;
        for (int i = 0; i <= last; i++) {
            char c = filter.charAt(i);
            if (c != '+' && c != '#') {
                continue;
            }
            if ((i > 0 && filter.charAt(i - 1) != '/') || (i < last && filter.charAt(i + 1) != '/')) {
                return c + " must be a whole level";
            }
            if (c == '#' && i < last) {
                return "# must be the last level";
            }
        }
        // Its UTF-8 would be that of another filter, and the two would share one key.
        return filter.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)
                ? "a filter cannot hold half of a surrogate pair"
                : textProblem(filter);
    }

    /** The levels before the first wildcard, with their closing slash. The whole filter if it has no wildcard. */
    public static String stem(String filter) {
        for (int i = 0; i < filter.length(); i++) {
            if (filter.charAt(i) == '+' || filter.charAt(i) == '#') {
                return filter.substring(0, i);
            }
        }
        return filter;
    }

    public static boolean matches(String filter, String topic) {
        if (topic.startsWith("$") && (filter.startsWith("+") || filter.startsWith("#"))) {
            return false;
        }
        int t = 0;
        for (int f = 0; f < filter.length(); f++) {
            char c = filter.charAt(f);
            if (c == '#') {
                return true;
            } else if (c == '+') {
                t = levelEnd(topic, t);
            } else if (t == topic.length()) {
                return filter.length() == f + 2 && filter.endsWith("/#");
            } else if (c != topic.charAt(t++)) {
                return false;
            }
        }
        return t == topic.length();
    }

    /** Where the level that starts at {@code start} ends. */
    public static int levelEnd(String topic, int start) {
        int slash = topic.indexOf('/', start);
        return slash < 0 ? topic.length() : slash;
    }

    private static @Nullable String textProblem(String text) {
        if (text.isEmpty()) {
            return "a topic cannot be empty";
        }
        return text.indexOf('\0') >= 0 ? "a topic cannot hold NUL" : null;
    }
}
