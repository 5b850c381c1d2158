package io.skipcast.skipgraph;

import org.jspecify.annotations.Nullable;

/** The keys from {@code from} up to but not including {@code to}. A null {@code to} leaves the range open above. */
public record KeyRange(Key from, @Nullable Key to) {
    public KeyRange {
        if (to != null && from.compareTo(to) > 0) {
            throw new IllegalArgumentException("The range starts at " + from + ", after its end " + to);
        }
    }

    public static KeyRange exactly(Key key) {
        return new KeyRange(key, key.successor());
    }

    public static KeyRange prefix(Key prefix) {
        return new KeyRange(prefix, prefix.prefixEnd());
    }

    public boolean contains(Key key) {
        return from.compareTo(key) <= 0 && (to == null || key.compareTo(to) < 0);
    }
}
