package io.skipcast.node.session;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Things that each fall due at a time. */
final class Deadlines<T> {
    private record Deadline(long millis, long order) {}

    private final NavigableMap<Deadline, T> byTime =
            new TreeMap<>(Comparator.comparingLong(Deadline::millis).thenComparingLong(Deadline::order));
    private final Map<T, Deadline> byItem = new HashMap<>();
    private long order;

    void set(T item, long millis) {
        cancel(item);
        Deadline deadline = new Deadline(millis, order++);
        byItem.put(item, deadline);
        byTime.put(deadline, item);
    }

    void cancel(T item) {
        Deadline deadline = byItem.remove(item);
        if (deadline != null) {
            byTime.remove(deadline);
        }
    }

    void runDue(long nowMillis, Consumer<T> action) {
        while (!byTime.isEmpty() && byTime.firstKey().millis <= nowMillis) {
            T item = byTime.pollFirstEntry().getValue();
            byItem.remove(item);
            action.accept(item);
        }
    }
}
