package io.skipcast.node.session;

import io.skipcast.node.backlog.Entries;
import io.skipcast.node.client.MovableClient;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An operator's way to this broker's sessions. It changes one only under the claim that a CONNECT would take. */
public final class SessionAdmin {
    /** Sessions and their subscriptions count alike, since a backlog is summed over those. */
    private static final int SCANNED_PER_STEP = 8;

    @Tag(60)
    record Disconnect(String clientId) implements Peers.Request<Disconnected> {}

    record Disconnected(boolean wasConnected) {}

    /** Work under the claim on a client id. A new view starts it again. */
    interface Claimed {
        void run(Map<Long, ClientIdLock.Holding> holdings, Runnable release);
    }

    private final Peers peers;
    private final LeaseGate lease;
    private final Slices slices;
    private final SessionTable table;
    private final ConnectHandler connects;
    private final ConnectHandler.Steps steps;

    /** The claims that found their client id in use on this broker. */
    private final Deque<Runnable> postponed = new ArrayDeque<>();

    SessionAdmin(
            Peers peers,
            LeaseGate lease,
            Slices slices,
            SessionTable table,
            ConnectHandler connects,
            ConnectHandler.Steps steps) {
        this.peers = peers;
        this.lease = lease;
        this.slices = slices;
        this.table = table;
        this.connects = connects;
        this.steps = steps;
        peers.answer(
                Disconnect.class,
                Lane.CONTROL,
                Disconnected.class,
                (from, request, reply) -> reply.accept(new Disconnected(disconnectHere(request.clientId))));
    }

    /** Visits the sessions that are here now, a few thousand in each turn. One that has gone by its turn is left out. */
    public void scan(Consumer<ClientInfo> visitor, Runnable done) {
        scan(SessionAdmin::isOfTheNetwork, visitor, done);
    }

    /** Finds the connected clients with the most bytes in their backlogs, the worst first. */
    public void backedUp(int limit, Consumer<List<ClientInfo>> done) {
        Comparator<ClientInfo> bySize = Comparator.comparingLong(ClientInfo::queuedBytes);
        Queue<ClientInfo> worst = new PriorityQueue<>(bySize);
        scan(
                session -> session.sender() != null && session.sender().isBackedUp(),
                client -> {
                    worst.add(client);
                    if (worst.size() > limit) {
                        worst.remove();
                    }
                },
                () -> done.accept(worst.stream().sorted(bySize.reversed()).toList()));
    }

    /** The session, if it is here, with as many of its filters as fit in about {@code filterBytes}. */
    public Optional<SessionDetail> describe(String clientId, String broker, long filterBytes) {
        Session session = table.find(clientId);
        if (session == null || !isOfTheNetwork(session)) {
            return Optional.empty();
        }
        List<SubscribeOptions> filters = new ArrayList<>();
        Iterator<SessionSubscription> rest = session.subscriptions.values().iterator();
        for (long room = filterBytes; room > 0 && rest.hasNext(); ) {
            SubscribeOptions options = rest.next().options;
            filters.add(options);
            room -= SessionDetail.weight(options);
        }
        Entries.SessionEntry stored = session.backlog == null ? null : session.backlog.session();
        return Optional.of(new SessionDetail(
                ClientInfo.of(session),
                broker,
                stored == null ? 0 : stored.expirySeconds(),
                stored == null ? 0 : stored.offlineSinceMillis(),
                filters,
                session.connectionQueue().dropped()));
    }

    /** Ends a client's connection, on whichever broker it is, and says whether it had one. */
    public void disconnect(String clientId, Consumer<Boolean> done) {
        peers.untilDone(finished -> lease.then(peers.inThisView(() ->
                peers.askEach(peers.members(), new Disconnect(clientId), (Map<Long, Disconnected> answers) -> {
                    finished.run();
                    done.accept(answers.values().stream().anyMatch(Disconnected::wasConnected));
                }))));
    }

    /** Ends a session as a clean start would, and says whether there was one, once its end is stored. */
    public void delete(String clientId, Consumer<Boolean> done) {
        // It outlasts an attempt, since the next view may find the session gone already.
        List<String> owners = new ArrayList<>();
        claim(clientId, (holdings, release) -> {
            holdings.values().forEach(holding -> holding.session().ifPresent(version -> owners.add(version.user())));
            SessionRetirer.Retire retire = new SessionRetirer.Retire(
                    clientId, true, Optional.empty(), owners.stream().findFirst());
            // Disconnected first, so that the client hears of an operator, and not of a takeover.
            peers.askEach(
                    holdings.keySet(),
                    new Disconnect(clientId),
                    answers -> steps.retirer().retireElsewhere(holdings.keySet(), retire, none -> {
                        release.run();
                        done.accept(!owners.isEmpty());
                    }));
        });
    }

    /** False if the client is not connected here. */
    public boolean disconnectHere(String clientId) {
        Session session = table.find(clientId);
        SessionConnection connection = session == null ? null : session.connection;
        if (connection != null) {
            steps.binder().dismiss(connection, DisconnectReason.ADMINISTRATIVE);
        }
        return connection != null;
    }

    /** Until the work releases the id, its session does not move and its CONNECTs wait. */
    void claim(String clientId, Claimed work) {
        if (!connects.reserve(clientId)) {
            postponed.add(() -> claim(clientId, work));
            return;
        }
        peers.untilDone(finished -> lease.then(peers.inThisView(() -> steps.lock()
                .acquire(
                        clientId,
                        holdings -> work.run(holdings, () -> {
                            finished.run();
                            connects.free(clientId);
                        })))));
    }

    void tick() {
        for (int left = postponed.size(); left > 0; left--) {
            postponed.removeFirst().run();
        }
    }

    private void scan(Predicate<Session> wanted, Consumer<ClientInfo> visitor, Runnable done) {
        Iterator<Session> rest = new ArrayList<>(table.all()).iterator();
        int[] allowance = {0};
        slices.add(() -> {
            allowance[0] += SCANNED_PER_STEP;
            while (allowance[0] > 0 && rest.hasNext()) {
                Session session = rest.next();
                allowance[0] -= 1 + session.subscriptions.size();
                if (table.find(session.clientId) == session && wanted.test(session)) {
                    visitor.accept(ClientInfo.of(session));
                }
            }
            if (!rest.hasNext()) {
                done.run();
            }
            return rest.hasNext();
        });
    }

    /** In-process subscribers and publishes over HTTP have sessions too, which are the broker's own business. */
    private static boolean isOfTheNetwork(Session session) {
        return session.connection == null || session.connection.client instanceof MovableClient;
    }
}
