package io.skipcast.node.routing.interest;

import io.skipcast.node.model.Topics;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cached routes of one topic, or of every topic under a prefix. Its publisher key makes subscribers report each
 * change. Changes that come while it loads are applied on top of what was read.
 */
final class CachedRoute {
    private static final int OVERHEAD_BYTES = 1_024;

    final Key key;
    final String name;
    final boolean prefix;
    /** Cleared by each sweep of the cache, which drops the watch if nothing has set it since the last. */
    boolean used = true;

    private final RouteTable table = new RouteTable();
    private @Nullable List<Change> changesWhileLoading = new ArrayList<>();
    private long changeBytes;
    private @Nullable Route topicRoute;

    private record Change(Route.Holder holder, boolean added) {}

    CachedRoute(String name, boolean prefix) {
        this.key = prefix ? RouteKeys.prefixPublisher(name) : RouteKeys.topicPublisher(name);
        this.name = name;
        this.prefix = prefix;
    }

    List<KeyRange> ranges() {
        return prefix ? RouteKeys.subscribersUnder(name) : RouteKeys.subscribersOf(List.of(name));
    }

    long bytes() {
        return OVERHEAD_BYTES + 3L * name.length() + table.bytes() + changeBytes;
    }

    void load(List<Route.Holder> holders) {
        holders.forEach(this::add);
    }

    void loaded() {
        List<Change> changes = Objects.requireNonNull(changesWhileLoading);
        changesWhileLoading = null;
        changeBytes = 0;
        changes.forEach(change -> change(change.holder, change.added));
    }

    void change(Route.Holder holder, boolean added) {
        if (changesWhileLoading != null) {
            changesWhileLoading.add(new Change(holder, added));
            changeBytes += RouteTable.bytesOf(holder);
        } else if (added) {
            add(holder);
        } else {
            table.remove(holder);
        }
        topicRoute = null;
    }

    /** Null until loaded. */
    @Nullable
    Route route(String topic) {
        used = true;
        if (changesWhileLoading != null) {
            return null;
        }
        if (prefix) {
            return table.route(topic);
        }
        if (topicRoute == null) {
            topicRoute = table.route(topic);
        }
        return topicRoute;
    }

    private void add(Route.Holder holder) {
        if (prefix || Topics.matches(holder.interest().filter().pattern(), name)) {
            table.add(holder);
        }
    }
}
