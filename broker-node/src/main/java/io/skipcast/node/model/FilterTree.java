package io.skipcast.node.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A map from filter patterns to values that finds those matching a topic. A plain pattern costs one hash lookup. */
public final class FilterTree<V> {
    private final Map<String, V> exact = new HashMap<>();
    private final Level<V> root = new Level<>(null, "");

    private static final class Level<V> {
        final @Nullable Level<V> parent;
        final String name;
        final Map<String, Level<V>> named = new HashMap<>(2);

        @Nullable
        Level<V> plus;

        @Nullable
        Level<V> hash;

        @Nullable
        V value;

        Level(@Nullable Level<V> parent, String name) {
            this.parent = parent;
            this.name = name;
        }

        @Nullable
        Level<V> child(String childName) {
            return switch (childName) {
                case "+" -> plus;
                case "#" -> hash;
                default -> named.get(childName);
            };
        }

        void setChild(String childName, @Nullable Level<V> child) {
            switch (childName) {
                case "+" -> plus = child;
                case "#" -> hash = child;
                default -> named.compute(childName, (name, old) -> child);
            }
        }

        boolean empty() {
            return value == null && plus == null && hash == null && named.isEmpty();
        }
    }

    public boolean isEmpty() {
        return exact.isEmpty() && root.empty();
    }

    public @Nullable V get(String pattern) {
        if (!Topics.hasWildcard(pattern)) {
            return exact.get(pattern);
        }
        Level<V> level = find(pattern);
        return level == null ? null : level.value;
    }

    public void put(String pattern, V value) {
        if (Topics.hasWildcard(pattern)) {
            grow(pattern).value = value;
        } else {
            exact.put(pattern, value);
        }
    }

    public V computeIfAbsent(String pattern, Function<String, V> create) {
        if (!Topics.hasWildcard(pattern)) {
            return exact.computeIfAbsent(pattern, create);
        }
        Level<V> level = grow(pattern);
        if (level.value == null) {
            level.value = create.apply(pattern);
        }
        return level.value;
    }

    public void remove(String pattern) {
        if (!Topics.hasWildcard(pattern)) {
            exact.remove(pattern);
            return;
        }
        Level<V> level = find(pattern);
        if (level != null) {
            level.value = null;
            while (level.parent != null && level.empty()) {
                level.parent.setChild(level.name, null);
                level = level.parent;
            }
        }
    }

    /** Adds to {@code matches} the value of each pattern that matches the topic. */
    public void match(String topic, List<V> matches) {
        V value = exact.get(topic);
        if (value != null) {
            matches.add(value);
        }
        if (!root.empty()) {
            match(root, topic, 0, matches);
        }
    }

    private void match(Level<V> level, String topic, int start, List<V> matches) {
        boolean wildcardsApply = start > 0 || !topic.startsWith("$");
        if (wildcardsApply && level.hash != null && level.hash.value != null) {
            matches.add(level.hash.value);
        }
        if (start > topic.length()) {
            if (level.value != null) {
                matches.add(level.value);
            }
            return;
        }
        int end = Topics.levelEnd(topic, start);
        if (wildcardsApply && level.plus != null) {
            match(level.plus, topic, end + 1, matches);
        }
        Level<V> named = level.named.isEmpty() ? null : level.named.get(topic.substring(start, end));
        if (named != null) {
            match(named, topic, end + 1, matches);
        }
    }

    private Level<V> grow(String pattern) {
        Level<V> level = root;
        for (String name : pattern.split("/", -1)) {
            Level<V> child = level.child(name);
            if (child == null) {
                child = new Level<>(level, name);
                level.setChild(name, child);
            }
            level = child;
        }
        return level;
    }

    private @Nullable Level<V> find(String pattern) {
        Level<V> level = root;
        for (String name : pattern.split("/", -1)) {
            level = level.child(name);
            if (level == null) {
                return null;
            }
        }
        return level;
    }
}
