package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Records;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.KeyRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The subscriber's side of routing. A wanted filter gets its key, and then the publishers that cache its topics are
 * told. A publisher inserts its own key before it queries, so one of the two always sees the other.
 *
 * <p>A key goes ADDING, LIVE, and when it is no longer wanted lingers, goes REMOVING, and is gone or starts over. Each
 * key has one notice under way at most, since notices can overtake one another.
 */
public final class Advertiser {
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

    private final Overlay overlay;
    private final Witness witness;
    private final Peers peers;
    private final Clock clock;
    private final long lingerMillis;
    private final Map<Interest, Advert> adverts = new HashMap<>();
    private final Set<Advert> changing = new LinkedHashSet<>();
    private final Set<Advert> lingering = new LinkedHashSet<>();
    private final Deque<Advert> toNotice = new ArrayDeque<>();

    public Advertiser(Overlay overlay, Witness witness, Peers peers, Clock clock, long lingerMillis) {
        this.overlay = overlay;
        this.witness = witness;
        this.peers = peers;
        this.clock = clock;
        this.lingerMillis = lingerMillis;
    }

    /** Runs {@code routed} once every message published from then on will come here. It may be called again. */
    public void want(Interest interest, Runnable routed) {
        Advert known = adverts.get(interest);
        Advert advert = known == null ? new Advert(interest) : known;
        advert.wanted = true;
        lingering.remove(advert);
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
        Advert advert = adverts.computeIfAbsent(interest, Advert::new);
        advert.wanted = true;
        lingering.remove(advert);
        overlay.addBeforeActivation(RouteKeys.subscriber(interest));
    }

    public void release(Interest interest) {
        Advert advert = adverts.get(interest);
        if (advert != null && advert.wanted) {
            advert.wanted = false;
            if (advert.phase == Phase.LIVE) {
                linger(advert);
            }
        }
    }

    /** Every cache is dropped before the new view serves, so whatever was being announced needs no notice now. */
    public void installed() {
        toNotice.clear();
        for (Advert advert : List.copyOf(changing)) {
            if (advert.phase == Phase.REMOVING && advert.wanted) {
                overlay.addBeforeActivation(RouteKeys.subscriber(advert.interest));
                advert.phase = Phase.ADDING;
            }
            noticed(advert);
        }
    }

    public void activated() {
        witness.start(adverts.values().stream()
                // One that is wanted again will be counted twice, which errs on the safe side.
                .filter(advert -> advert.phase != Phase.REMOVING || advert.wanted)
                .map(advert -> advert.interest)
                .toList());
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
        boolean any = witness.flush() || !toNotice.isEmpty();
        while (!toNotice.isEmpty()) {
            List<Advert> batch = Stream.generate(toNotice::removeFirst)
                    .limit(Math.min(toNotice.size(), NOTICES_PER_MULTICAST))
                    .toList();
            List<KeyRange> ranges = RouteKeys.publishersAffectedBy(batch.stream()
                    .map(advert -> advert.interest.filter().pattern())
                    .toList());
            Notice notice = new Notice(
                    peers.viewNumber(), peers.self(), interests(batch, Phase.ADDING), interests(batch, Phase.REMOVING));
            overlay.multicast(ranges, Records.encode(notice), () -> batch.forEach(this::noticed));
        }
        return any;
    }

    private static List<Interest> interests(List<Advert> batch, Phase phase) {
        return batch.stream()
                .filter(advert -> advert.phase == phase)
                .map(advert -> advert.interest)
                .toList();
    }

    private void add(Advert advert) {
        advert.phase = Phase.ADDING;
        changing.add(advert);
        Countdown placed = new Countdown(() -> notice(advert));
        overlay.add(RouteKeys.subscriber(advert.interest), placed.add());
        witness.add(advert.interest, placed.add());
        placed.start();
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
        changing.add(advert);
        overlay.remove(RouteKeys.subscriber(advert.interest));
        witness.remove(advert.interest);
        notice(advert);
    }

    private void notice(Advert advert) {
        if (peers.members().size() > 1) {
            toNotice.add(advert);
        } else {
            noticed(advert);
        }
    }

    private void noticed(Advert advert) {
        changing.remove(advert);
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
            if (!advert.wanted) {
                linger(advert);
            }
        }
        if (waiters != null) {
            waiters.forEach(Runnable::run);
        }
    }
}
