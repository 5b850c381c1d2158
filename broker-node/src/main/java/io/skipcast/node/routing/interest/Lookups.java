package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Finds the subscriber keys of batches of topics. A search of the Skip Graph may have to pass a broker that is frozen.
 * So once one is late, the members are asked directly as well, and a topic goes on when each of them has either answered
 * or been cleared by its {@link Witness}.
 */
public final class Lookups {
    private static final int LATE_TICKS = 3;

    @Tag(18)
    record Canvass(List<String> topics) implements Peers.Request<Canvassed> {}

    /** A member's own keys, and the topics for which its ward has none. */
    record Canvassed(List<byte[]> keys, List<String> cleared) {}

    private static final class Lookup {
        final Set<String> topics;
        final BiConsumer<List<String>, List<Entry>> found;
        final List<Entry> entries = new ArrayList<>();
        /** By the place of each member that has answered. */
        final Map<Integer, Set<String>> cleared = new HashMap<>();

        int ticks;

        Lookup(Set<String> topics, BiConsumer<List<String>, List<Entry>> found) {
            this.topics = new LinkedHashSet<>(topics);
            this.found = found;
        }

        void finish(List<String> some, List<Entry> keys) {
            if (!some.isEmpty()) {
                some.forEach(topics::remove);
                found.accept(some, keys);
            }
        }
    }

    private static final class Open {
        final Set<Lookup> inTime = new LinkedHashSet<>();
        int late;
    }

    private final Peers peers;
    private final Overlay overlay;
    private final ViewLocal<Open> open;

    public Lookups(Peers peers, Overlay overlay, Witness witness) {
        this.peers = peers;
        this.overlay = overlay;
        open = new ViewLocal<>(peers, Open::new);
        peers.answer(
                Canvass.class,
                Lane.CONTROL,
                Canvassed.class,
                (from, canvass, reply) -> reply.accept(new Canvassed(
                        overlay.ownKeys(RouteKeys.subscribersOf(canvass.topics)),
                        canvass.topics.stream().filter(witness::clears).toList())));
    }

    /** {@code found} hears of each topic once, with keys among which are all that match it. A new view cancels it. */
    void start(Set<String> topics, BiConsumer<List<String>, List<Entry>> found) {
        Open now = open.get();
        Lookup lookup = new Lookup(topics, found);
        if (now.late > 0) {
            canvass(lookup);
        } else {
            now.inTime.add(lookup);
        }
        overlay.query(RouteKeys.subscribersOf(topics), Integer.MAX_VALUE, result -> {
            now.inTime.remove(lookup);
            now.late -= lookup.ticks == LATE_TICKS ? 1 : 0;
            lookup.finish(List.copyOf(lookup.topics), result.entries());
        });
    }

    void tick() {
        Open now = open.get();
        for (Lookup lookup : List.copyOf(now.inTime)) {
            if (++lookup.ticks == LATE_TICKS || now.late > 0) {
                now.inTime.remove(lookup);
                now.late += lookup.ticks == LATE_TICKS ? 1 : 0;
                canvass(lookup);
            }
        }
    }

    private void canvass(Lookup lookup) {
        Canvass question = new Canvass(List.copyOf(lookup.topics));
        List<Long> members = peers.members();
        IntStream.range(0, members.size())
                .forEach(place -> peers.ask(members.get(place), question, (Canvassed answer) -> {
                    answer.keys.forEach(key -> lookup.entries.add(new Entry(Key.of(key), members.get(place))));
                    lookup.cleared.put(place, new HashSet<>(answer.cleared));
                    List<String> settled = lookup.topics.stream()
                            .filter(topic -> isSettled(lookup, topic, members.size()))
                            .toList();
                    lookup.finish(settled, lookup.entries);
                }));
    }

    private static boolean isSettled(Lookup lookup, String topic, int members) {
        return IntStream.range(0, members)
                .allMatch(place -> lookup.cleared.containsKey(place)
                        || lookup.cleared
                                .getOrDefault(Witness.placeOf(place, members), Set.of())
                                .contains(topic));
    }
}
