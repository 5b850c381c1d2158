package io.skipcast.node.routing;

import io.skipcast.node.codec.Records;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.Topics;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The publisher's side of routing: cached routes for hot topics and busy prefixes, and batched lookups for the rest. A
 * full cache starts no new watch until a sweep has dropped unused ones, because removing keys is slow.
 */
final class RouteCache {
    private static final long SWEEP_MILLIS = 30_000;
    private static final int TOPICS_PER_LOOKUP = 512;
    private static final int MAX_LOADING = 256;

    private final Overlay overlay;
    private final Peers peers;
    private final Stats stats;
    private final long limitBytes;
    private final NavigableMap<Key, CachedRoute> watches = new TreeMap<>();
    private final Map<String, CachedRoute> topicWatches = new HashMap<>();
    private final FilterTree<CachedRoute> prefixWatches = new FilterTree<>();
    private final List<CachedRoute> matches = new ArrayList<>();
    private final Set<String> oversizedPrefixes = new HashSet<>();
    private final Misses misses = new Misses();
    private Map<String, List<Consumer<Route>>> unsentLookups = new LinkedHashMap<>();
    private long bytes;
    private int loading;
    private long sweptAtMillis;

    RouteCache(Overlay overlay, Peers peers, Stats stats, long limitBytes) {
        this.overlay = overlay;
        this.peers = peers;
        this.stats = stats;
        this.limitBytes = limitBytes;
    }

    @Nullable
    Route cached(String topic) {
        CachedRoute watch = topicWatches.get(topic);
        Route route = watch == null ? null : watch.route(topic);
        if (route == null && !prefixWatches.isEmpty()) {
            List<CachedRoute> covering = prefixWatchesOf(topic);
            for (int i = 0; route == null && i < covering.size(); i++) {
                route = covering.get(i).route(topic);
            }
        }
        return route;
    }

    /** Joins the lookup that goes out at the end of this turn. An earlier one might miss a subscriber. */
    void lookUp(String topic, Consumer<Route> found) {
        unsentLookups.computeIfAbsent(topic, unused -> new ArrayList<>(1)).add(found);
        if (unsentLookups.size() == TOPICS_PER_LOOKUP) {
            flush();
        }
    }

    /** False if there was nothing to look up. */
    boolean flush() {
        if (unsentLookups.isEmpty()) {
            return false;
        }
        Map<String, List<Consumer<Route>>> batch = unsentLookups;
        unsentLookups = new LinkedHashMap<>();
        stats.add(Count.ROUTE_LOOKUPS, batch.size());
        overlay.query(RouteKeys.subscribersOf(batch.keySet()), Integer.MAX_VALUE, result -> {
            RouteTable table = new RouteTable();
            holders(result.entries()).forEach(table::add);
            batch.forEach((topic, waiters) -> {
                Route route = table.route(topic);
                waiters.forEach(waiter -> waiter.accept(route));
            });
        });
        batch.keySet().forEach(this::considerWatching);
        return true;
    }

    void onNotice(byte[] payload) {
        Notice notice = Records.decode(Notice.class, payload);
        // A notice of another view can only meet a cache that is about to be dropped, or that was filled after its
        // change.
        if (notice.view() == peers.viewNumber()) {
            notice.added().forEach(interest -> apply(interest, notice.broker(), true));
            notice.removed().forEach(interest -> apply(interest, notice.broker(), false));
        }
    }

    void installed() {
        List.copyOf(watches.values()).forEach(this::drop);
        unsentLookups.clear();
        loading = 0;
    }

    void tick(long nowMillis) {
        if (nowMillis - sweptAtMillis < SWEEP_MILLIS && nowMillis >= sweptAtMillis) {
            return;
        }
        sweptAtMillis = nowMillis;
        misses.clear();
        oversizedPrefixes.clear();
        for (CachedRoute watch : List.copyOf(watches.values())) {
            if (!watch.used) {
                drop(watch);
            }
            watch.used = false;
        }
    }

    private void considerWatching(String topic) {
        if (bytes >= limitBytes || loading >= MAX_LOADING || topicWatches.containsKey(topic)) {
            return;
        }
        if (misses.repeats(topic)) {
            watch(new CachedRoute(topic, false));
            return;
        }
        String prefix = misses.busyPrefix(topic);
        if (prefix != null && prefixWatches.get(pattern(prefix)) == null && !oversizedPrefixes.contains(prefix)) {
            watch(new CachedRoute(prefix, true));
        }
    }

    private void watch(CachedRoute watch) {
        watches.put(watch.key, watch);
        if (watch.prefix) {
            prefixWatches.put(pattern(watch.name), watch);
        } else {
            topicWatches.put(watch.name, watch);
        }
        bytes += watch.bytes();
        loading++;
        overlay.add(watch.key, () -> load(watch));
    }

    private void load(CachedRoute watch) {
        Consumer<List<Entry>> page = entries -> update(watch, () -> watch.load(holders(entries)));
        overlay.readAll(watch.ranges(), page, () -> holds(watch), () -> {
            loading--;
            update(watch, watch::loaded);
        });
    }

    private boolean holds(CachedRoute watch) {
        return watches.get(watch.key) == watch;
    }

    private void apply(Interest interest, long broker, boolean added) {
        Route.Holder holder = holder(interest, broker);
        if (holder == null || watches.isEmpty()) {
            return;
        }
        for (CachedRoute watch : affectedBy(interest.filter().pattern())) {
            update(watch, () -> watch.change(holder, added));
        }
    }

    /** A plain pattern touches just the watches that would route it as a topic, which spares it the ranges. */
    private List<CachedRoute> affectedBy(String pattern) {
        if (Topics.hasWildcard(pattern)) {
            return RouteKeys.publishersAffectedBy(List.of(pattern)).stream()
                    .flatMap(range -> RouteKeys.within(watches, range).values().stream())
                    .distinct()
                    .toList();
        }
        List<CachedRoute> affected = new ArrayList<>(prefixWatchesOf(pattern));
        CachedRoute own = topicWatches.get(pattern);
        if (own != null) {
            affected.add(own);
        }
        return affected;
    }

    /** The list holds until the next call. */
    private List<CachedRoute> prefixWatchesOf(String topic) {
        matches.clear();
        prefixWatches.match(visible(topic), matches);
        for (int i = matches.size() - 1; i >= 0; i--) {
            // The pattern a/# matches a as well, which is not under the prefix a/.
            if (!topic.startsWith(matches.get(i).name)) {
                matches.remove(i);
            }
        }
        return matches;
    }

    private void update(CachedRoute watch, Runnable change) {
        if (!holds(watch)) {
            return;
        }
        long before = watch.bytes();
        change.run();
        bytes += watch.bytes() - before;
        if (bytes > limitBytes && watch.bytes() > before) {
            if (watch.prefix) {
                oversizedPrefixes.add(watch.name);
            }
            drop(watch);
        }
    }

    private void drop(CachedRoute watch) {
        watches.remove(watch.key);
        if (watch.prefix) {
            prefixWatches.remove(pattern(watch.name));
        } else {
            topicWatches.remove(watch.name);
        }
        bytes -= watch.bytes();
        overlay.remove(watch.key);
    }

    private List<Route.Holder> holders(List<Entry> entries) {
        return entries.stream()
                .map(entry -> holder(RouteKeys.interest(entry.key()), entry.owner()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Null for this broker's own ordinary keys, as every message is offered to its own subscribers anyway. */
    private Route.@Nullable Holder holder(Interest interest, long broker) {
        int place = peers.members().indexOf(broker);
        return place < 0 || (broker == peers.self() && !interest.filter().shared())
                ? null
                : new Route.Holder(interest, place);
    }

    private static String pattern(String prefix) {
        return visible(prefix) + "#";
    }

    /** A prefix covers the topics that start with $ too, which a filter would pass over. */
    private static String visible(String name) {
        return name.startsWith("$") ? " " + name : name;
    }
}
