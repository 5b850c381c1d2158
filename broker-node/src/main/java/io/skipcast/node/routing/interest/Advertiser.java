package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Records;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The subscriber's side of routing. A wanted filter gets its key, and then the publishers that cache its topics are
 * told. A publisher inserts its own key before it queries, so one of the two always sees the other.
 *
 * <p>A key goes ADDING, LIVE, and when it is no longer wanted lingers, goes REMOVING, and is gone or starts over. Each
 * key has one notice under way at most, since notices can overtake one another. The keys of one turn take each
 * step together. Nearly all keys are LIVE and wanted, and those need no record but the key itself.
 */
public final class Advertiser {
    private static final int KEYS_PER_INSERT = 2_048;
    private static final int NOTICES_PER_MULTICAST = 256;
    private static final int REMOVALS_PER_TICK = 2_048;

    private enum Phase {
        ADDING,
        LIVE,
        REMOVING
    }

    private static final class Advert {
        final Interest interest;
        Phase phase = Phase.LIVE;
        boolean wanted = true;
        long removeAtMillis;

        @Nullable
        List<Runnable> waiters;

        Advert(Interest interest) {
            this.interest = interest;
        }
    }

    /**
     * Adverts that are being placed, or noticed, together. They share one answer, which is what makes a storm cheap, so all
     * wait for the slowest. It is a class so that {@link #underWay} finds it by identity, and hashes no list.
     */
    private static final class Batch {
        final List<Advert> adverts = new ArrayList<>();
    }

    private final Overlay overlay;
    private final Witness witness;
    private final Peers peers;
    private final Clock clock;
    private final long lingerMillis;
    /** For the keys that are changing or lingering. */
    private final Map<Interest, Advert> adverts = new HashMap<>();

    private final Set<Advert> lingering = new LinkedHashSet<>();
    private final Deque<Advert> toPlace = new ArrayDeque<>();
    private final Deque<Advert> toNotice = new ArrayDeque<>();
    private final Set<Batch> underWay = new LinkedHashSet<>();

    public Advertiser(Overlay overlay, Witness witness, Peers peers, Clock clock, long lingerMillis) {
        this.overlay = overlay;
        this.witness = witness;
        this.peers = peers;
        this.clock = clock;
        this.lingerMillis = lingerMillis;
    }

    /** Runs {@code routed} once every message published from then on will come here. It may be called again. */
    public void want(Interest interest, Runnable routed) {
        Advert known = find(interest);
        Advert advert = known == null ? new Advert(interest) : known;
        keep(advert);
        if (known != null && advert.phase == Phase.LIVE) {
            routed.run();
            return;
        }
        if (advert.waiters == null) {
            advert.waiters = new ArrayList<>(1);
        }
        advert.waiters.add(routed);
        if (known == null) {
            adverts.put(interest, advert);
            add(advert);
        }
    }

    /** For the filters of adopted sessions. No broker caches a route until the barrier is passed, so nobody is told. */
    public void wantBeforeActivation(Interest interest) {
        Optional.ofNullable(adverts.get(interest)).ifPresent(this::keep);
        overlay.addBeforeActivation(RouteKeys.subscriber(interest));
    }

    public void release(Interest interest) {
        Advert advert = find(interest);
        if (advert != null && advert.wanted) {
            advert.wanted = false;
            adverts.put(interest, advert);
            if (advert.phase == Phase.LIVE) {
                linger(advert);
            } else if (advert.phase == Phase.REMOVING) {
                // An adopted session may have put the key back, and left there it would pass for a LIVE one.
                removeKey(interest);
            }
        }
    }

    /** Every cache is dropped before the new view serves, so whatever was being announced needs no notice now. */
    public void installed() {
        List<Advert> changing = new ArrayList<>();
        underWay.forEach(batch -> changing.addAll(batch.adverts));
        changing.addAll(toNotice);
        changing.addAll(toPlace);
        underWay.clear();
        toNotice.clear();
        toPlace.clear();
        for (Advert advert : changing) {
            if (advert.phase == Phase.ADDING || advert.wanted) {
                overlay.addBeforeActivation(RouteKeys.subscriber(advert.interest));
                advert.phase = Phase.ADDING;
            }
            noticed(advert);
        }
    }

    public void activated() {
        witness.start();
    }

    public void tick() {
        long now = clock.millis();
        for (int left = REMOVALS_PER_TICK; left > 0 && !lingering.isEmpty(); left--) {
            Advert oldest = lingering.iterator().next();
            if (oldest.removeAtMillis > now) {
                return;
            }
            lingering.remove(oldest);
            remove(oldest);
        }
    }

    /** False if there was nothing to send. */
    public boolean flush() {
        boolean any = !toPlace.isEmpty() || !toNotice.isEmpty();
        while (!toPlace.isEmpty()) {
            place(start(toPlace, KEYS_PER_INSERT));
        }
        any |= witness.flush();
        while (!toNotice.isEmpty()) {
            multicast(start(toNotice, NOTICES_PER_MULTICAST));
        }
        return any;
    }

    private Batch start(Deque<Advert> queue, int limit) {
        Batch batch = new Batch();
        while (!queue.isEmpty() && batch.adverts.size() < limit) {
            batch.adverts.add(queue.removeFirst());
        }
        underWay.add(batch);
        return batch;
    }

    private void finish(Batch batch, Consumer<Advert> next) {
        underWay.remove(batch);
        batch.adverts.forEach(next);
    }

    private void place(Batch batch) {
        List<Key> keys = batch.adverts.stream()
                .map(advert -> RouteKeys.subscriber(advert.interest))
                .sorted()
                .toList();
        Countdown placed = new Countdown(() -> finish(batch, toNotice::add));
        overlay.add(keys, placed.add());
        witness.add(keys, placed.add());
        placed.start();
    }

    private void multicast(Batch batch) {
        List<KeyRange> ranges = RouteKeys.publishersAffectedBy(batch.adverts.stream()
                .map(advert -> advert.interest.filter().pattern())
                .toList());
        Notice notice = new Notice(
                peers.viewNumber(), peers.self(), interests(batch, Phase.ADDING), interests(batch, Phase.REMOVING));
        overlay.multicast(ranges, Records.encode(notice), () -> finish(batch, this::noticed));
    }

    private static List<Interest> interests(Batch batch, Phase phase) {
        return batch.adverts.stream()
                .filter(advert -> advert.phase == phase)
                .map(advert -> advert.interest)
                .toList();
    }

    private void add(Advert advert) {
        advert.phase = Phase.ADDING;
        if (peers.members().size() > 1) {
            toPlace.add(advert);
        } else {
            overlay.add(List.of(RouteKeys.subscriber(advert.interest)), () -> noticed(advert));
        }
    }

    /** Null if there is no such key. One that has no record is given a new one, which is not kept. */
    private @Nullable Advert find(Interest interest) {
        Advert advert = adverts.get(interest);
        return advert == null && overlay.has(RouteKeys.subscriber(interest)) ? new Advert(interest) : advert;
    }

    private void keep(Advert advert) {
        if (!advert.wanted) {
            advert.wanted = true;
            if (lingering.remove(advert)) {
                adverts.remove(advert.interest);
            }
        }
    }

    private void linger(Advert advert) {
        if (advert.interest.filter().shared()) {
            // A lingering key would draw messages that nobody here can take.
            remove(advert);
        } else {
            advert.removeAtMillis = clock.millis() + lingerMillis;
            lingering.add(advert);
        }
    }

    private void remove(Advert advert) {
        advert.phase = Phase.REMOVING;
        removeKey(advert.interest);
        if (peers.members().size() > 1) {
            toNotice.add(advert);
        } else {
            noticed(advert);
        }
    }

    private void removeKey(Interest interest) {
        Key key = RouteKeys.subscriber(interest);
        // The witness counts keys, so it must not hear of one twice.
        if (overlay.remove(key)) {
            witness.remove(key);
        }
    }

    private void noticed(Advert advert) {
        if (advert.phase == Phase.REMOVING && advert.wanted) {
            add(advert);
            return;
        }
        List<Runnable> waiters = advert.waiters;
        advert.waiters = null;
        if (advert.phase == Phase.REMOVING) {
            adverts.remove(advert.interest);
        } else {
            advert.phase = Phase.LIVE;
            if (advert.wanted) {
                adverts.remove(advert.interest);
            } else {
                linger(advert);
            }
        }
        if (waiters != null) {
            waiters.forEach(Runnable::run);
        }
    }
}
