package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.LogText;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each CONNECT to its session, one at a time for a client id. The id stays claimed until CONNACK, or two clients
 * that share it could each end the other's CONNECT for ever.
 */
final class ConnectHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectHandler.class);

    /**
     * <pre>
     * WAITING  -> CLAIMING   the broker serves, and a retained will fits its user's share
     * CLAIMING -> FETCHING   the session to resume is on another broker
     * CLAIMING -> RETIRING   it is here, or the client starts a new one
     * FETCHING -> SECURING   it has arrived
     * FETCHING -> RETIRING   it had ended, so the client starts a new one
     * SECURING -> RETIRING   it is stored here, so the old owner may let go
     * RETIRING -> ACCEPTING  no other copy is left
     * ACCEPTING -> DONE      the session and the will are stored, and the {@link SessionBinder} has sent CONNACK
     * any      -> DONE       the client has gone or is refused
     * any      -> WAITING    a new view is installed, before ACCEPTING
     * </pre>
     */
    private enum State {
        WAITING,
        CLAIMING,
        FETCHING,
        SECURING,
        RETIRING,
        ACCEPTING,
        DONE
    }

    /** The steps of an admission. */
    record Steps(
            ClientIdLock lock,
            Handover handover,
            DuplicateSessionResolver duplicates,
            SessionRetirer retirer,
            SessionBinder binder) {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Clock clock;
    private final Stats stats;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final Wills wills;
    private final Steps steps;
    private final long connackMillis;
    private final Deadlines<SessionConnection> deadlines = new Deadlines<>();
    private final Map<String, Admission> running = new HashMap<>();
    /** The client ids whose sessions are being moved here with no CONNECT. */
    private final Set<String> reserved = new HashSet<>();

    /** The CONNECTs that wait for a client id, by user, so that one user's cannot displace another's. */
    private final Map<String, Map<String, SessionConnection>> next = new HashMap<>();

    ConnectHandler(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Clock clock,
            Stats stats,
            Backlogs backlogs,
            SessionTable table,
            Wills wills,
            Steps steps,
            long connackMillis) {
        this.connackMillis = connackMillis;
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.clock = clock;
        this.stats = stats;
        this.backlogs = backlogs;
        this.table = table;
        this.wills = wills;
        this.steps = steps;
    }

    boolean idle() {
        return running.isEmpty() && reserved.isEmpty();
    }

    /** Makes a client id's CONNECTs wait until {@link #free}. False if one is under way. */
    boolean reserve(String clientId) {
        return !running.containsKey(clientId) && reserved.add(clientId);
    }

    /** Ends the claim on a client id, and starts the CONNECT that waits for it. */
    void free(String clientId) {
        reserved.remove(clientId);
        running.remove(clientId);
        steps.lock.release(clientId);
        Map<String, SessionConnection> waiting = next.get(clientId);
        if (waiting != null) {
            SessionConnection first = waiting.values().iterator().next();
            stopWaiting(first);
            start(first);
        }
    }

    void admit(SessionConnection connection) {
        deadlines.set(connection, clock.millis() + connackMillis);
        String clientId = connection.request.clientId();
        if (!running.containsKey(clientId) && !reserved.contains(clientId)) {
            start(connection);
            return;
        }
        SessionConnection overtaken =
                next.computeIfAbsent(clientId, id -> new LinkedHashMap<>(2)).put(connection.request.user(), connection);
        if (overtaken != null) {
            deadlines.cancel(overtaken);
            steps.binder.dismiss(overtaken, DisconnectReason.TAKEN_OVER);
        }
    }

    void tick() {
        deadlines.runDue(clock.millis(), connection -> {
            String clientId = connection.request.clientId();
            stats.add(Count.REFUSED_CONNACK_TIMEOUT, connection.ended() ? 0 : 1);
            if (stopWaiting(connection)) {
                steps.binder.dismiss(connection, DisconnectReason.TIMED_OUT);
            } else {
                Objects.requireNonNull(running.get(clientId)).timeOut();
            }
        });
    }

    private boolean stopWaiting(SessionConnection connection) {
        Map<String, SessionConnection> waiting = next.get(connection.request.clientId());
        if (waiting == null || !waiting.remove(connection.request.user(), connection)) {
            return false;
        }
        if (waiting.isEmpty()) {
            next.remove(connection.request.clientId());
        }
        return true;
    }

    private void start(SessionConnection connection) {
        peers.untilDone(finished -> {
            Admission admission = new Admission(connection, finished);
            running.put(connection.request.clientId(), admission);
            admission.start();
        });
    }

    /** One CONNECT in one view. */
    private final class Admission {
        private final SessionConnection connection;
        private final ConnectRequest request;
        private final Runnable finished;
        private State state = State.WAITING;
        private long epoch;
        /** How long the session was to last before this CONNECT, which must not change that if it is refused. */
        private long earlierExpirySeconds;

        private List<Long> otherHolders = List.of();

        Admission(SessionConnection connection, Runnable finished) {
            this.connection = connection;
            request = connection.request;
            this.finished = finished;
        }

        void start() {
            steps.handover.abandon(request.clientId());
            lease.then(peers.inThisView(() -> wills.askShareToRetain(request, granted -> {
                if (!granted) {
                    steps.binder.dismiss(connection, DisconnectReason.WILLS_FULL);
                }
                if (connection.ended()) {
                    finish();
                } else {
                    enter(State.CLAIMING);
                    steps.lock.acquire(request, this::claimed);
                }
            })));
        }

        /**
         * A session that is half way between brokers must not be claimed again, so that move goes on without its client,
         * until it is done or a new view ends it. In any other state the id is free at once.
         */
        void timeOut() {
            steps.binder.refuse(connection, DisconnectReason.TIMED_OUT, earlierExpirySeconds);
            if (state == State.WAITING || state == State.CLAIMING || state == State.ACCEPTING) {
                finish();
            }
        }

        private void claimed(Map<Long, ClientIdLock.Holding> holdings) {
            Map<Long, SessionVersion> sessions = new LinkedHashMap<>();
            holdings.forEach(
                    (broker, holding) -> holding.session().ifPresent(version -> sessions.put(broker, version)));
            if (sessions.values().stream().anyMatch(version -> !version.user().equals(request.user()))) {
                steps.binder.dismiss(connection, DisconnectReason.NOT_OWNER);
            }
            if (connection.ended()) {
                finish();
                return;
            }
            Map.Entry<Long, SessionVersion> latest = sessions.entrySet().stream()
                    .max(Comparator.comparingLong(entry -> entry.getValue().epoch()))
                    .orElse(null);
            // The wall clock makes epochs comparable between clusters that have run apart.
            epoch = Math.max(
                    clock.epochMillis(), latest == null ? 0 : latest.getValue().epoch() + 1);
            otherHolders =
                    holdings.keySet().stream().filter(id -> id != peers.self()).toList();
            if (latest == null || request.cleanStart() || !latest.getValue().stored()) {
                startAfresh();
            } else if (latest.getKey() == peers.self()) {
                retireOthers(Objects.requireNonNull(table.find(request.clientId())));
            } else {
                fetch(latest.getKey(), latest.getValue());
            }
        }

        private void fetch(long owner, SessionVersion version) {
            enter(State.FETCHING);
            steps.retirer.retireHere(retireFor(Optional.of(version)));
            steps.handover.fetch(
                    request.clientId(),
                    version,
                    owner,
                    epoch,
                    fetched -> fetched.ifPresentOrElse(this::secure, this::startAfresh));
        }

        /** Until the old owner has retired its copy there are two, and a new view must find out which is the later. */
        private void secure(Session session) {
            enter(State.SECURING);
            steps.duplicates.suspect(session);
            Runnable retire = peers.inThisView(() -> retireOthers(session));
            storage.whenStored(() -> lease.then(retire));
        }

        private void retireOthers(Session session) {
            enter(State.RETIRING);
            steps.retirer.retireElsewhere(otherHolders, retireFor(Optional.of(session.version())), remnants -> {
                steps.duplicates.clear(session);
                steps.binder.takeOver(session, false);
                if (table.find(request.clientId()) != session) {
                    startAfresh();
                    return;
                }
                if (admissible(false)) {
                    earlierExpirySeconds = session.backlog().session().expirySeconds();
                    accept(new SessionBinder.Admitted(session, epoch, true, false, remnants));
                } else {
                    finish();
                }
            });
        }

        private void startAfresh() {
            enter(State.RETIRING);
            SessionRetirer.Retire retire = retireFor(Optional.empty());
            boolean endedStored = steps.retirer.retireHere(retire);
            steps.retirer.retireElsewhere(otherHolders, retire, none -> {
                if (admissible(request.expirySeconds() > 0)) {
                    accept(new SessionBinder.Admitted(
                            table.create(request, epoch), epoch, false, endedStored, List.of()));
                } else {
                    finish();
                }
            });
        }

        private SessionRetirer.Retire retireFor(Optional<SessionVersion> successor) {
            return new SessionRetirer.Retire(
                    request.clientId(), successor.isEmpty(), successor, Optional.of(request.user()));
        }

        /** The session is this connection's now, whatever view follows. */
        private void accept(SessionBinder.Admitted admitted) {
            enter(State.ACCEPTING);
            finished.run();
            steps.binder.attach(connection, admitted, this::finish);
        }

        /** Refuses the CONNECT if there is no room for what it adds. */
        private boolean admissible(boolean addsStoredSession) {
            if (addsStoredSession && !backlogs.home().hasRoom()) {
                stats.add(Count.REFUSED_STORED_BYTES, 1);
                steps.binder.dismiss(connection, DisconnectReason.STORAGE_FULL);
            } else if (addsStoredSession && !table.grantsStoredSession(request.user())) {
                steps.binder.dismiss(connection, DisconnectReason.SESSIONS_FULL);
            } else if (request.will() != null && !wills.haveRoomFor(request.user(), request.will())) {
                steps.binder.dismiss(connection, DisconnectReason.WILLS_FULL);
            }
            return !connection.ended();
        }

        /** What an admission waited for may still come after its deadline has finished it. */
        private void finish() {
            if (state == State.DONE) {
                return;
            }
            enter(State.DONE);
            deadlines.cancel(connection);
            finished.run();
            free(request.clientId());
        }

        private void enter(State following) {
            assert state != State.DONE && following.compareTo(state) >= 0 : state + " cannot lead to " + following;
            if (LOG.isTraceEnabled()) {
                LOG.trace("The CONNECT of {} goes from {} to {}", LogText.quote(request.clientId()), state, following);
            }
            state = following;
        }
    }
}
