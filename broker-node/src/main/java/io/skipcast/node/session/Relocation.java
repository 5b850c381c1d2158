package io.skipcast.node.session;

import io.skipcast.node.client.MovableClient;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Topics;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.session.TopicCounts.Mobility;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Keeps the {@link TopicCounts}, and sends clients to other brokers with nothing lost or repeated.
 *
 * <ol>
 *   <li>The session starts no new message, and those in flight are acknowledged. The client may still publish,
 *       since it may need to before it acknowledges.
 *   <li>The will is withdrawn, and the connection winds up as {@link MovableClient#moveTo} says.
 *   <li>The client connects to the other broker, and its session follows by {@link Handover}.
 * </ol>
 *
 * <p>A client that does not acknowledge in time, or that comes straight back, is left in peace for a while.
 */
public final class Relocation {
    private static final long ACKNOWLEDGE_MILLIS = 5_000;
    private static final long TRAVEL_MILLIS = 30_000;
    private static final long REST_MILLIS = 60_000;

    /** A session that expires sooner might not outlast its move. */
    private static final long MIN_EXPIRY_SECONDS = 5;

    /** A session is counted again at each change to its subscriptions, so that must not visit them all. */
    private static final int FILTERS_SEARCHED = 16;

    private final Clock clock;
    private final Stats stats;
    private final Wills wills;
    private final Presence presence;
    private final TopicCounts topicCounts = new TopicCounts();
    private final Deadlines<Session> deadlines = new Deadlines<>();

    /** The moves at their first step. */
    private final Map<Session, Move> settling = new HashMap<>();

    /** A {@code forced} move goes ahead even if the client does not acknowledge, because the broker is leaving. */
    private record Move(String address, boolean forced) {}

    Relocation(Clock clock, Stats stats, Wills wills, Presence presence) {
        this.presence = presence;
        this.clock = clock;
        this.stats = stats;
        this.wills = wills;
    }

    public TopicCounts topicCounts() {
        return topicCounts;
    }

    /**
     * Starts to move a topic's longest-staying client. False if none is movable that came by {@code lastArrival}. One for
     * which {@code destination} gives no address stays for a while, so that the next plans count it here.
     */
    public boolean moveOne(String topic, Function<ConnectRequest, String> destination, long lastArrival) {
        TopicCounts.TopicClients topicClients = topicCounts.find(topic);
        Session session = topicClients == null ? null : topicClients.oldestMovable();
        if (session == null || Objects.requireNonNull(session.counted).arrival() > lastArrival) {
            return false;
        }
        String address = destination.apply(Objects.requireNonNull(session.connection).request);
        if (address.isEmpty()) {
            rest(session);
        } else {
            begin(session, new Move(address, false));
        }
        return true;
    }

    /** Moves a client off a draining broker. False if it cannot be moved, or if {@code destination} gives no address. */
    boolean evacuate(SessionConnection connection, Function<ConnectRequest, String> destination) {
        Session session = connection.session;
        if (session == null || session.client == null || !movable(connection)) {
            return false;
        }
        Move underWay = settling.get(session);
        if (underWay != null) {
            settling.put(session, new Move(underWay.address, true));
        } else if (!is(session, Mobility.LEAVING)) {
            String address = destination.apply(connection.request);
            if (address.isEmpty()) {
                return false;
            }
            begin(session, new Move(address, true));
        }
        return true;
    }

    void connected(Session session) {
        SessionConnection connection = Objects.requireNonNull(session.connection);
        boolean cameBack = is(session, Mobility.LEAVING);
        forget(session);
        if (connection.request.placementTopic().isEmpty()) {
            subscriptionsChanged(session);
        } else if (!movable(connection)) {
            recount(session, Mobility.PINNED);
        } else if (cameBack) {
            rest(session);
        } else {
            recount(session, Mobility.MOVABLE);
        }
    }

    void disconnected(Session session) {
        if (settling.containsKey(session) || !is(session, Mobility.LEAVING)) {
            forget(session);
        }
    }

    /** A client that has not opted in counts under its first filter that names one topic. */
    void subscriptionsChanged(Session session) {
        SessionConnection connection = session.connection;
        if (session.client == null
                || connection == null
                || !connection.request.placementTopic().isEmpty()) {
            return;
        }
        if (session.subscriptions.isEmpty()) {
            topicCounts.uncount(session);
            return;
        }
        String topic = firstPlainTopic(session);
        if (session.counted == null || !session.counted.topicClients().topic().equals(topic)) {
            topicCounts.count(session, topic, Mobility.PINNED);
        }
    }

    void forget(Session session) {
        settling.remove(session);
        deadlines.cancel(session);
        topicCounts.uncount(session);
    }

    void tick() {
        deadlines.runDue(clock.millis(), this::timeIsUp);
    }

    private void begin(Session session, Move move) {
        recount(session, Mobility.LEAVING);
        settling.put(session, move);
        deadlines.set(session, clock.millis() + ACKNOWLEDGE_MILLIS);
        Objects.requireNonNull(session.sender()).hold(() -> sendOff(session));
    }

    private void sendOff(Session session) {
        Move move = settling.remove(session);
        if (move == null) {
            return;
        }
        SessionConnection connection = Objects.requireNonNull(session.connection);
        if (connection.will != null) {
            // Now, because the other broker may take the session over before this connection has reported its end.
            wills.withdraw(connection.will);
            connection.will = null;
        }
        presence.moving(connection, TRAVEL_MILLIS / 1_000);
        deadlines.set(session, clock.millis() + TRAVEL_MILLIS);
        stats.add(Count.CLIENTS_MOVED, 1);
        ((MovableClient) connection.client).moveTo(move.address);
    }

    private void timeIsUp(Session session) {
        Move move = settling.get(session);
        if (move != null && move.forced) {
            sendOff(session);
        } else if (move != null) {
            settling.remove(session);
            rest(session);
            Objects.requireNonNull(session.sender()).release();
        } else if (session.client == null) {
            forget(session);
        } else if (is(session, Mobility.LEAVING)) {
            // The connection still waits for the answers that it owes.
            deadlines.set(session, clock.millis() + TRAVEL_MILLIS);
        } else {
            recount(session, Mobility.MOVABLE);
        }
    }

    private void rest(Session session) {
        stats.add(Count.MOVES_FAILED, 1);
        recount(session, Mobility.PINNED);
        deadlines.set(session, clock.millis() + REST_MILLIS);
    }

    private void recount(Session session, Mobility mobility) {
        topicCounts.count(
                session, Objects.requireNonNull(session.connection).request.placementTopic(), mobility);
    }

    private static String firstPlainTopic(Session session) {
        Iterator<SessionSubscription> rest = session.subscriptions.values().iterator();
        for (int searched = 0; searched < FILTERS_SEARCHED && rest.hasNext(); searched++) {
            Filter filter = rest.next().filter();
            if (!filter.shared() && !Topics.hasWildcard(filter.pattern())) {
                return filter.pattern();
            }
        }
        return TopicCounts.UNPLACED;
    }

    private static boolean is(Session session, Mobility mobility) {
        return session.counted != null && session.counted.mobility() == mobility;
    }

    private static boolean movable(SessionConnection connection) {
        return connection.client instanceof MovableClient
                && !connection.request.placementTopic().isEmpty()
                && connection.request.expirySeconds() >= MIN_EXPIRY_SECONDS;
    }
}
