package io.skipcast.client;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a subscription to a Kafka route with {@code replay} starts. From there on the client resumes it by itself. */
public final class From {
    static final String NOW = "now";

    private final String start;
    private final @Nullable CursorStore store;

    private From(String start, @Nullable CursorStore store) {
        this.start = start;
        this.store = store;
    }

    public static From now() {
        return new From(NOW, null);
    }

    /** As far back as the route allows. */
    public static From earliest() {
        return new From("earliest", null);
    }

    /** The first record that is stamped within this time. */
    public static From last(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("a time back cannot be negative");
        }
        return new From(time.toMillis() + "ms", null);
    }

    /** The message after the one that had this {@linkplain Message#cursor cursor}. */
    public static From cursor(String cursor) {
        return new From(Objects.requireNonNull(cursor, "cursor"), null);
    }

    /** Keeps the cursor in a store. If that has one when a client subscribes, the subscription starts there instead. */
    public From keptIn(CursorStore cursors) {
        return new From(start, Objects.requireNonNull(cursors, "cursors"));
    }

    /** The value of the option {@code from}. It may block. */
    String resolve() {
        return store == null ? start : store.load().orElse(start);
    }

    @Nullable
    CursorStore store() {
        return store;
    }
}
