package io.skipcast.node.routing;

import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Topics;
import io.skipcast.node.routing.interest.RouteKeys;
import io.skipcast.node.routing.publish.TreeShape;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.KeyRange;
import io.skipcast.skipgraph.QueryResult;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a fresh lookup finds for one topic, and the way that a publish from this broker then takes.
 *
 * @param keys the Skip Graph's keys that match the topic, in key order
 * @param tree parents first. It leaves out shared subscriptions, for which each message picks its own broker.
 * @param truncated whether there were too many keys to fetch them all
 */
public record RouteTrace(List<Match> keys, List<Hop> tree, int lookupHops, boolean truncated) {
    static final int MAX_KEY_BYTES = 256 << 10;

    /** Why a broker holds a key. */
    public enum Kind {
        SUBSCRIBER,
        /** It caches the topic's route. */
        PUBLISHER
    }

    /** For a publisher that caches all the routes under a prefix, the {@code filter} ends in {@code #}. */
    public record Match(Kind kind, String filter, String owner) {}

    /** The publisher's own hops have depth 1. */
    public record Hop(String from, String to, int depth) {}

    static List<KeyRange> ranges(String topic) {
        return Stream.concat(
                        RouteKeys.subscribersOf(List.of(topic)).stream(),
                        RouteKeys.publishersAffectedBy(List.of(topic)).stream())
                .toList();
    }

    static RouteTrace of(String topic, QueryResult found, View view, long self, int degree) {
        List<Long> ids = view.ids();
        List<String> names = view.members().stream().map(Member::name).toList();
        Set<Match> keys = new LinkedHashSet<>();
        Set<Integer> targets = new TreeSet<>();
        List<Entry> entries = found.entries().stream()
                .filter(entry -> ids.contains(entry.owner()))
                .sorted(Comparator.comparing(Entry::key))
                .toList();
        for (Entry entry : entries) {
            int place = ids.indexOf(entry.owner());
            String watched = RouteKeys.watched(entry.key());
            if (watched != null) {
                keys.add(new Match(Kind.PUBLISHER, watched, names.get(place)));
                continue;
            }
            Filter filter = RouteKeys.interest(entry.key()).filter();
            if (Topics.matches(filter.pattern(), topic)) {
                keys.add(new Match(Kind.SUBSCRIBER, filter.toString(), names.get(place)));
                if (!filter.shared() && entry.owner() != self) {
                    targets.add(place);
                }
            }
        }
        int[] brokers = targets.stream().mapToInt(Integer::intValue).toArray();
        List<Hop> tree = TreeShape.hops(ids.indexOf(self), brokers, degree).stream()
                .map(hop -> new Hop(names.get(hop.from()), names.get(hop.to()), hop.depth()))
                .toList();
        return new RouteTrace(List.copyOf(keys), tree, found.hops(), found.truncated());
    }
}
