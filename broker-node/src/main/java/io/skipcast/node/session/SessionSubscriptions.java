package io.skipcast.node.session;

import io.skipcast.node.model.Filter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One session's subscriptions by filter, the oldest first. Very many sessions have just one, which needs no table. */
final class SessionSubscriptions {
    private @Nullable SessionSubscription sole;
    private @Nullable Map<Filter, SessionSubscription> several;

    int size() {
        return several != null ? several.size() : sole != null ? 1 : 0;
    }

    boolean isEmpty() {
        return size() == 0;
    }

    @Nullable
    SessionSubscription get(Filter filter) {
        if (several != null) {
            return several.get(filter);
        }
        return sole != null && sole.filter().equals(filter) ? sole : null;
    }

    boolean contains(Filter filter) {
        return get(filter) != null;
    }

    Collection<SessionSubscription> values() {
        return several != null ? several.values() : sole != null ? List.of(sole) : List.of();
    }

    /** It takes the place of any other to the same filter. */
    void add(SessionSubscription subscription) {
        if (sole != null) {
            several = new LinkedHashMap<>(4);
            several.put(sole.filter(), sole);
            sole = null;
        }
        if (several == null) {
            sole = subscription;
        } else {
            several.put(subscription.filter(), subscription);
        }
    }

    @Nullable
    SessionSubscription remove(Filter filter) {
        if (several != null) {
            return several.remove(filter);
        }
        SessionSubscription removed = get(filter);
        sole = removed == null ? sole : null;
        return removed;
    }

    void clear() {
        sole = null;
        several = null;
    }
}
