package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.skipgraph.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Lets a lookup go on without a broker that is frozen. Each broker tells the next in the view, its witness, a hash of
 * the stem of each of its filters, and sends no SUBACK before the witness has it. So the witness can swear that its ward
 * has no subscriber for a topic. It can never say that there is one.
 */
public final class Witness {
    private static final int KEYS_PER_PAGE = 2_048;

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

    /** How far this view's witness has been told. Changes to later keys need no word, as their page is yet to come. */
    private static final class Progress {
        Key lastTold = RouteKeys.LEAST;
        boolean allSent;

        boolean covers(Key key) {
            return allSent || key.compareTo(lastTold) <= 0;
        }
    }

    private final Peers peers;
    private final Overlay overlay;
    private final ViewLocal<Testimony> ward;
    private final ViewLocal<Unsent> unsent;
    private final ViewLocal<Progress> progress;

    public Witness(Peers peers, Overlay overlay) {
        this.peers = peers;
        this.overlay = overlay;
        ward = new ViewLocal<>(peers, Testimony::new);
        unsent = new ViewLocal<>(peers, Unsent::new);
        progress = new ViewLocal<>(peers, Progress::new);
        peers.answer(Stems.class, Lane.CONTROL, Peers.Done.class, (from, stems, reply) -> {
            Map<Integer, Integer> filters = ward.get().filtersByStem;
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

    /** Tells this view's witness of the overlay's subscriber keys, a page at a time. */
    void start() {
        if (peers.members().size() > 1) {
            sendPage();
        }
    }

    /**
     * Call as keys enter the overlay. Runs {@code known} once the witness has them, or will have before it speaks. A new
     * view cancels that.
     */
    void add(List<Key> keys, Runnable known) {
        List<Integer> stems =
                stemsOf(keys.stream().filter(progress.get()::covers).toList());
        if (stems.isEmpty()) {
            known.run();
        } else {
            unsent.get().added.addAll(stems);
            unsent.get().waiters.add(known);
        }
    }

    void remove(Key key) {
        if (progress.get().covers(key)) {
            unsent.get().removed.addAll(stemsOf(List.of(key)));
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

    private void sendPage() {
        Progress now = progress.get();
        List<Key> page = overlay.keysAfter(now.lastTold, KEYS_PER_PAGE);
        now.allSent = page.size() < KEYS_PER_PAGE;
        now.lastTold = now.allSent ? now.lastTold : page.get(KEYS_PER_PAGE - 1);
        send(new Stems(stemsOf(page), List.of(), now.allSent), now.allSent ? () -> {} : this::sendPage);
    }

    private void send(Stems stems, Runnable known) {
        List<Long> members = peers.members();
        peers.ask(
                members.get(placeOf(members.indexOf(peers.self()), members.size())),
                stems,
                (Peers.Done done) -> known.run());
    }

    private static List<Integer> stemsOf(List<Key> keys) {
        List<Integer> hashes = new ArrayList<>(keys.size());
        for (Key key : keys) {
            String stem = RouteKeys.stem(key);
            if (stem != null) {
                hashes.add(stem.hashCode());
            }
        }
        return hashes;
    }
}
