package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a broker that has just started its share of the cluster's offline sessions. Connected sessions spread as their
 * clients reconnect, but these would pile up on whichever brokers had outlived the others.
 *
 * <p>Once the cluster has been settled for a while, it counts each broker's, and fetches from those above the mean, a
 * page at a time. Each goes by a {@link Handover}, so no message moves and nothing pauses. It does this once.
 */
final class SessionSpreader {
    private static final Logger LOG = LoggerFactory.getLogger(SessionSpreader.class);
    private static final int PAGE_SESSIONS = 128;
    /** How long the counted sessions are kept for a broker that does not ask. It asks one broker after another. */
    private static final long OFFER_MILLIS = 600_000;

    @Tag(38)
    record CountOffline() implements Peers.Request<Offline> {}

    record Offline(int sessions) {}

    @Tag(39)
    record OfferOffline(int limit) implements Peers.Request<Offer> {}

    record Offer(Map<String, SessionVersion> sessions) {}

    private final Peers peers;
    private final Clock clock;

    private final SessionOptions.Spreading options;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final OfflineMover mover;
    /** Those that were counted here, and have not been offered to anyone. */
    private final ViewLocal<Deque<Session>> unoffered;

    private final ViewLocal<Round> round;
    private boolean done;
    private long askedAtMillis;

    private final class Round {
        long settledSinceMillis = clock.millis();
        boolean busy;
        boolean counted;
        /** How many more to take from each broker. */
        final Map<Long, Integer> quotas = new LinkedHashMap<>();
    }

    SessionSpreader(
            Peers peers,
            Clock clock,
            SessionOptions.Spreading options,
            Backlogs backlogs,
            SessionTable table,
            OfflineMover mover) {
        this.peers = peers;
        this.clock = clock;

        this.options = options;
        this.backlogs = backlogs;
        this.table = table;
        this.mover = mover;
        unoffered = new ViewLocal<>(peers, ArrayDeque::new);
        round = new ViewLocal<>(peers, Round::new);
        peers.answer(CountOffline.class, Lane.CONTROL, Offline.class, (from, count, reply) -> reply.accept(count()));
        peers.answer(
                OfferOffline.class, Lane.CONTROL, Offer.class, (from, ask, reply) -> reply.accept(offer(ask.limit)));
    }

    /** {@code settled} says whether every broker serves, stays and has its second copies. */
    void tick(BooleanSupplier settled) {
        if (!unoffered.get().isEmpty() && clock.millis() - askedAtMillis > OFFER_MILLIS) {
            unoffered.set(new ArrayDeque<>());
        }
        if (done || round.get().busy) {
            return;
        }
        Round now = round.get();
        if (!settled.getAsBoolean()) {
            now.settledSinceMillis = clock.millis();
        } else if (now.counted) {
            fetchPage(now);
        } else if (clock.millis() - now.settledSinceMillis >= options.afterMillis()) {
            now.busy = true;
            peers.askEach(peers.members(), new CountOffline(), (Map<Long, Offline> counts) -> share(now, counts));
        }
    }

    private void share(Round now, Map<Long, Offline> counts) {
        now.busy = false;
        now.counted = true;
        long mean = counts.values().stream().mapToLong(Offline::sessions).sum() / counts.size();
        long lacking = mean - counts.getOrDefault(peers.self(), new Offline(0)).sessions;
        long surplus = counts.values().stream()
                .mapToLong(count -> Math.max(0, count.sessions - mean))
                .sum();
        if (lacking >= Math.max(options.minSessions(), mean / 4)) {
            LOG.info("Taking over {} offline sessions from the brokers that have more than their share", lacking);
            // In proportion, so that brokers which start together do not all empty the same one.
            counts.forEach(
                    (broker, count) -> now.quotas.put(broker, (int) (lacking * (count.sessions - mean) / surplus)));
        }
    }

    private void fetchPage(Round now) {
        now.quotas.values().removeIf(quota -> quota <= 0);
        if (now.quotas.isEmpty() || !backlogs.home().hasRoom() || !table.hasMemory()) {
            done = true;
            return;
        }
        Map.Entry<Long, Integer> quota = now.quotas.entrySet().iterator().next();
        now.busy = true;
        peers.ask(quota.getKey(), new OfferOffline(Math.min(PAGE_SESSIONS, quota.getValue())), (Offer offer) -> {
            quota.setValue(offer.sessions.isEmpty() ? 0 : quota.getValue() - offer.sessions.size());
            Countdown moves = new Countdown(() -> now.busy = false);
            offer.sessions.forEach(
                    (clientId, version) -> mover.bringHere(clientId, version, quota.getKey(), moves.add()));
            moves.start();
        });
    }

    private Offline count() {
        Deque<Session> offline = new ArrayDeque<>();
        // Adopted shards first: each stores its own copy of a message for as long as it has a session that wants it.
        SessionShard home = backlogs.home();
        table.all().stream().filter(this::isLongOffline).forEach(session -> {
            if (session.backlog().shard() == home) {
                offline.addLast(session);
            } else {
                offline.addFirst(session);
            }
        });
        unoffered.set(offline);
        askedAtMillis = clock.millis();
        return new Offline(offline.size());
    }

    private Offer offer(int limit) {
        askedAtMillis = clock.millis();
        Map<String, SessionVersion> sessions = new LinkedHashMap<>();
        for (Deque<Session> rest = unoffered.get(); sessions.size() < limit && !rest.isEmpty(); ) {
            Session session = rest.removeFirst();
            if (table.find(session.clientId) == session && isLongOffline(session)) {
                sessions.put(session.clientId, session.version());
            }
        }
        return new Offer(sessions);
    }

    /** One that has only just gone offline is likely to be back, on a broker of its own choice. */
    private boolean isLongOffline(Session session) {
        return session.stored()
                && session.connection == null
                && !session.isLeaving()
                && clock.epochMillis() - session.backlog().session().offlineSinceMillis() >= options.afterMillis();
    }
}
