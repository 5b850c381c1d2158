package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.Topics;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Lets a lookup go on without a broker that is frozen. Each broker tells the next in the view, its witness, a hash of
 * the stem of each of its filters, and sends no SUBACK before the witness has it. So the witness can swear that its ward
 * has no subscriber for a topic. It can never say that there is one.
 */
public final class Witness {
    private static final int STEMS_PER_PAGE = 8_192;

    /** {@code complete} once the witness has been told of every filter that its ward had when the view began. */
    @Tag(17)
    record Stems(List<Integer> added, List<Integer> removed, boolean complete) implements Peers.Request<Peers.Done> {}

    private static final class Testimony {
        final Map<Integer, Integer> filtersByStem = new HashMap<>();
        boolean complete;
    }

    private static final class Unsent {
        final List<Integer> added = new ArrayList<>();
        final List<Integer> removed = new ArrayList<>();
        final List<Runnable> waiters = new ArrayList<>();
    }

    private final Peers peers;
    private final ViewLocal<Testimony> ward;
    private final ViewLocal<Unsent> unsent;
    private final ViewLocal<Boolean> started;

    public Witness(Peers peers) {
        this.peers = peers;
        ward = new ViewLocal<>(peers, Testimony::new);
        unsent = new ViewLocal<>(peers, Unsent::new);
        started = new ViewLocal<>(peers, () -> false);
        peers.answer(Stems.class, Lane.CONTROL, Peers.Done.class, (from, stems, reply) -> {
            Map<Integer, Integer> filters = ward.get().filtersByStem;
            // A removal may come before the page with its filter, so a count can be negative until all have come.
            stems.added.forEach(stem -> count(filters, stem, 1));
            stems.removed.forEach(stem -> count(filters, stem, -1));
            ward.get().complete |= stems.complete;
            reply.accept(Peers.DONE);
        });
    }

    /** The place in the view of a broker's witness. */
    static int placeOf(int ward, int members) {
        return (ward + 1) % members;
    }

    /** Tells this view's witness of the filters that there are so far, a page at a time. */
    void start(List<Interest> interests) {
        if (peers.members().size() > 1) {
            started.set(true);
            sendPage(interests.iterator());
        }
    }

    /** Runs {@code known} once the witness has the filter, or will have before it speaks. A new view cancels that. */
    void add(Interest interest, Runnable known) {
        if (started.get()) {
            unsent.get().added.add(stemOf(interest));
            unsent.get().waiters.add(known);
        } else {
            known.run();
        }
    }

    void remove(Interest interest) {
        if (started.get()) {
            unsent.get().removed.add(stemOf(interest));
        }
    }

    /** False if there was nothing to send. */
    boolean flush() {
        Unsent batch = unsent.get();
        if (batch.added.isEmpty() && batch.removed.isEmpty()) {
            return false;
        }
        unsent.set(new Unsent());
        send(new Stems(batch.added, batch.removed, false), () -> batch.waiters.forEach(Runnable::run));
        return true;
    }

    /** Whether this broker's ward is sure to have no subscriber for a topic. */
    boolean clears(String topic) {
        Testimony now = ward.get();
        return now.complete
                && !mayHave(now, topic)
                && RouteKeys.prefixes(topic + '/').stream().noneMatch(stem -> mayHave(now, stem));
    }

    private static void count(Map<Integer, Integer> filters, int stem, int change) {
        filters.merge(stem, change, (count, same) -> count + change == 0 ? null : count + change);
    }

    private static boolean mayHave(Testimony testimony, String stem) {
        return testimony.filtersByStem.containsKey(stem.hashCode());
    }

    private void sendPage(Iterator<Interest> rest) {
        List<Integer> page = new ArrayList<>();
        while (rest.hasNext() && page.size() < STEMS_PER_PAGE) {
            page.add(stemOf(rest.next()));
        }
        boolean last = !rest.hasNext();
        send(new Stems(page, List.of(), last), last ? () -> {} : () -> sendPage(rest));
    }

    private void send(Stems stems, Runnable known) {
        List<Long> members = peers.members();
        peers.ask(
                members.get(placeOf(members.indexOf(peers.self()), members.size())),
                stems,
                (Peers.Done done) -> known.run());
    }

    private static int stemOf(Interest interest) {
        return Topics.stem(interest.filter().pattern()).hashCode();
    }
}
