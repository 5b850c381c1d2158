package io.skipcast.node.routing.interest;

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
public final class RouteCache {
    private static final long SWEEP_MILLIS = 30_000;
    private static final int TOPICS_PER_LOOKUP = 512;
    private static final int MAX_LOADING = 256;

    private final Overlay overlay;
    private final Lookups lookups;
    private final Peers peers;
    private final Stats stats;
    private final long limitBytes;
    private final NavigableMap<Key, CachedRoute> byKey = new TreeMap<>();
    private final Map<String, CachedRoute> byTopic = new HashMap<>();
    private final FilterTree<CachedRoute> byPrefix = new FilterTree<>();
    private final List<CachedRoute> matches = new ArrayList<>();
    private final Set<String> oversizedPrefixes = new HashSet<>();
    private final Misses misses = new Misses();
    private Map<String, List<Consumer<Route>>> unsentLookups = new LinkedHashMap<>();
    private long bytes;
    private int loading;
    private long sweptAtMillis;

    public RouteCache(Overlay overlay, Lookups lookups, Peers peers, Stats stats, long limitBytes) {
        this.overlay = overlay;
        this.lookups = lookups;
        this.peers = peers;
        this.stats = stats;
        this.limitBytes = limitBytes;
    }

    @Nullable
    public Route cached(String topic) {
        CachedRoute cached = byTopic.get(topic);
        Route route = cached == null ? null : cached.route(topic);
        if (route == null && !byPrefix.isEmpty()) {
            List<CachedRoute> covering = prefixesOf(topic);
            for (int i = 0; route == null && i < covering.size(); i++) {
                route = covering.get(i).route(topic);
            }
        }
        return route;
    }

    /** Joins the lookup that goes out at the end of this turn. An earlier one might miss a subscriber. */
    public void lookUp(String topic, Consumer<Route> found) {
        unsentLookups.computeIfAbsent(topic, unused -> new ArrayList<>(1)).add(found);
        if (unsentLookups.size() == TOPICS_PER_LOOKUP) {
            flush();
        }
    }

    /** False if there was nothing to look up. */
    public boolean flush() {
        if (unsentLookups.isEmpty()) {
            return false;
        }
        Map<String, List<Consumer<Route>>> batch = unsentLookups;
        unsentLookups = new LinkedHashMap<>();
        stats.add(Count.ROUTE_LOOKUPS, batch.size());
        lookups.start(batch.keySet(), (topics, entries) -> {
            RouteTable table = new RouteTable();
            holders(entries).forEach(table::add);
            for (String topic : topics) {
                Route route = table.route(topic);
                // A frozen broker's unanswered query keeps the batch, which must not keep the messages.
                Objects.requireNonNull(batch.replace(topic, List.of())).forEach(waiter -> waiter.accept(route));
            }
        });
        batch.keySet().forEach(this::considerCaching);
        return true;
    }

    public void onNotice(byte[] payload) {
        Notice notice = Records.decode(Notice.class, payload);
        // A notice of another view can only meet a cache that is about to be dropped, or that was filled after its
        // change.
        if (notice.view() == peers.viewNumber()) {
            notice.added().forEach(interest -> apply(interest, notice.broker(), true));
            notice.removed().forEach(interest -> apply(interest, notice.broker(), false));
        }
    }

    public void installed() {
        List.copyOf(byKey.values()).forEach(this::drop);
        unsentLookups.clear();
        loading = 0;
    }

    public void tick(long nowMillis) {
        lookups.tick();
        if (nowMillis - sweptAtMillis < SWEEP_MILLIS && nowMillis >= sweptAtMillis) {
            return;
        }
        sweptAtMillis = nowMillis;
        misses.clear();
        oversizedPrefixes.clear();
        for (CachedRoute cached : List.copyOf(byKey.values())) {
            if (!cached.used) {
                drop(cached);
            }
            cached.used = false;
        }
    }

    private void considerCaching(String topic) {
        if (bytes >= limitBytes || loading >= MAX_LOADING || byTopic.containsKey(topic)) {
            return;
        }
        if (misses.repeats(topic)) {
            watch(new CachedRoute(topic, false));
            return;
        }
        String prefix = misses.busyPrefix(topic);
        if (prefix != null && byPrefix.get(pattern(prefix)) == null && !oversizedPrefixes.contains(prefix)) {
            watch(new CachedRoute(prefix, true));
        }
    }

    private void watch(CachedRoute cached) {
        byKey.put(cached.key, cached);
        if (cached.prefix) {
            byPrefix.put(pattern(cached.name), cached);
        } else {
            byTopic.put(cached.name, cached);
        }
        bytes += cached.bytes();
        loading++;
        overlay.add(List.of(cached.key), () -> load(cached));
    }

    private void load(CachedRoute cached) {
        Consumer<List<Entry>> page = entries -> update(cached, () -> cached.load(holders(entries)));
        overlay.readAll(cached.ranges(), page, () -> holds(cached), () -> {
            loading--;
            update(cached, cached::loaded);
        });
    }

    private boolean holds(CachedRoute cached) {
        return byKey.get(cached.key) == cached;
    }

    private void apply(Interest interest, long broker, boolean added) {
        Route.Holder holder = holder(interest, broker);
        if (holder == null || byKey.isEmpty()) {
            return;
        }
        for (CachedRoute cached : affectedBy(interest.filter().pattern())) {
            update(cached, () -> cached.change(holder, added));
        }
    }

    /** A plain pattern touches just the watches that would route it as a topic, which spares it the ranges. */
    private List<CachedRoute> affectedBy(String pattern) {
        if (Topics.hasWildcard(pattern)) {
            return RouteKeys.publishersAffectedBy(List.of(pattern)).stream()
                    .flatMap(range -> RouteKeys.within(byKey.navigableKeySet(), range).stream())
                    .distinct()
                    .map(byKey::get)
                    .toList();
        }
        List<CachedRoute> affected = new ArrayList<>(prefixesOf(pattern));
        CachedRoute own = byTopic.get(pattern);
        if (own != null) {
            affected.add(own);
        }
        return affected;
    }

    /** The list holds until the next call. */
    private List<CachedRoute> prefixesOf(String topic) {
        matches.clear();
        byPrefix.match(visible(topic), matches);
        for (int i = matches.size() - 1; i >= 0; i--) {
            // The pattern a/# matches a as well, which is not under the prefix a/.
            if (!topic.startsWith(matches.get(i).name)) {
                matches.remove(i);
            }
        }
        return matches;
    }

    private void update(CachedRoute cached, Runnable change) {
        if (!holds(cached)) {
            return;
        }
        long before = cached.bytes();
        change.run();
        bytes += cached.bytes() - before;
        if (bytes > limitBytes && cached.bytes() > before) {
            if (cached.prefix) {
                oversizedPrefixes.add(cached.name);
            }
            drop(cached);
        }
    }

    private void drop(CachedRoute cached) {
        byKey.remove(cached.key);
        if (cached.prefix) {
            byPrefix.remove(pattern(cached.name));
        } else {
            byTopic.remove(cached.name);
        }
        bytes -= cached.bytes();
        overlay.remove(cached.key);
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
