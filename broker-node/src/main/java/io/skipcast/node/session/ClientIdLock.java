package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Makes one broker at a time the claimant of a client id, and tells it who holds that id's session. It is Ricart and
 * Agrawala's mutual exclusion: ask every member, and keep a later claimant waiting until your own claim is over. No
 * directory of sessions has to be kept or rebuilt. A claim changes nothing where it is heard, so it can be given up.
 */
final class ClientIdLock {
    @Tag(30)
    record Claim(String clientId, long ballot) implements Peers.Request<Holding> {}

    /** What one broker has of the client id. */
    record Holding(Optional<SessionVersion> session, boolean remnants, boolean delayedWill) {}

    private static final class Open {
        final long ballot;
        final List<Runnable> deferred = new ArrayList<>(0);

        Open(long ballot) {
            this.ballot = ballot;
        }
    }

    private final Peers peers;
    private final SessionTable table;
    private final Wills wills;
    private final Backlogs backlogs;
    private final ViewLocal<Map<String, Open>> open;
    private long lamportTime;

    ClientIdLock(Peers peers, LeaseGate lease, SessionTable table, Backlogs backlogs, Wills wills) {
        this.peers = peers;
        this.backlogs = backlogs;
        open = new ViewLocal<>(peers, HashMap::new);
        this.table = table;
        this.wills = wills;
        peers.answer(
                Claim.class,
                Lane.CONTROL,
                Holding.class,
                (from, claim, reply) -> lease.then(peers.inThisView(() -> onClaim(from, claim, reply))));
    }

    /** Gives the holdings by broker, this one's included. Call {@link #release} when done, or to give up. A new view cancels it. */
    void acquire(ConnectRequest request, Consumer<Map<Long, Holding>> acquired) {
        acquire(request.clientId(), request.uniqueId() ? List.of() : peers.others(), acquired);
    }

    void acquire(String clientId, Consumer<Map<Long, Holding>> acquired) {
        acquire(clientId, peers.others(), acquired);
    }

    private void acquire(String clientId, List<Long> others, Consumer<Map<Long, Holding>> acquired) {
        Claim claim = new Claim(clientId, ++lamportTime);
        open.get().put(claim.clientId, new Open(claim.ballot));
        peers.askEach(others, claim, (Map<Long, Holding> holdings) -> {
            holdings.put(peers.self(), answer(claim));
            holdings.values()
                    .removeIf(holding -> holding.session.isEmpty() && !holding.remnants && !holding.delayedWill);
            acquired.accept(holdings);
        });
    }

    void release(String clientId) {
        Open claim = open.get().remove(clientId);
        if (claim != null) {
            claim.deferred.forEach(Runnable::run);
        }
    }

    private void onClaim(long from, Claim claim, Consumer<Holding> reply) {
        lamportTime = Math.max(lamportTime, claim.ballot);
        Open mine = open.get().get(claim.clientId);
        if (mine != null && (mine.ballot < claim.ballot || (mine.ballot == claim.ballot && peers.self() < from))) {
            mine.deferred.add(() -> grant(claim, reply));
        } else {
            grant(claim, reply);
        }
    }

    private void grant(Claim claim, Consumer<Holding> reply) {
        Holding answer = answer(claim);
        wills.afterWillOf(claim.clientId, () -> reply.accept(answer));
    }

    private Holding answer(Claim claim) {

        return new Holding(
                Optional.ofNullable(table.find(claim.clientId)).map(Session::version),
                backlogs.hasRemnants(claim.clientId),
                wills.hasDelayed(claim.clientId));
    }
}
