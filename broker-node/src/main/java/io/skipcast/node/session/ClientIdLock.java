package io.skipcast.node.session;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Makes one broker at a time the claimant of a client id, and tells it who holds that id's session. It is Ricart and
 * Agrawala's mutual exclusion: ask every member, and keep a later claimant waiting until your own claim is over. No
 * directory of sessions has to be kept or rebuilt.
 */
final class ClientIdLock {
    @Tag(30)
    record Claim(String clientId, String user, boolean cleanStart, long ballot) implements Peers.Request<Answer> {}

    record Answer(Optional<Holding> holding) {}

    record Holding(long epoch, String user, boolean stored) {}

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
    private final Map<String, Open> open = new HashMap<>();
    private long lamportTime;

    ClientIdLock(Parts parts, SessionTable table, Wills wills) {
        this.peers = parts.peers();
        this.table = table;
        this.wills = wills;
        peers.answer(
                Claim.class,
                Lane.CONTROL,
                Answer.class,
                (from, claim, reply) -> parts.serving().then(peers.inThisView(() -> onClaim(from, claim, reply))));
    }

    /** Gives the holdings by broker, this one's included. Call {@link #release} when done. A new view cancels it. */
    void acquire(ConnectRequest login, Consumer<Map<Long, Holding>> acquired) {
        Claim claim = new Claim(login.clientId(), login.user(), login.cleanStart(), ++lamportTime);
        open.put(claim.clientId, new Open(claim.ballot));
        peers.askEach(login.uniqueId() ? List.of() : peers.others(), claim, (Map<Long, Answer> answers) -> {
            answers.put(peers.self(), answer(claim));
            Map<Long, Holding> holdings = new LinkedHashMap<>();
            answers.forEach((broker, answer) -> answer.holding.ifPresent(holding -> holdings.put(broker, holding)));
            acquired.accept(holdings);
        });
    }

    void release(String clientId) {
        Open claim = open.remove(clientId);
        if (claim != null) {
            claim.deferred.forEach(Runnable::run);
        }
    }

    void installed() {
        open.clear();
    }

    private void onClaim(long from, Claim claim, Consumer<Answer> reply) {
        lamportTime = Math.max(lamportTime, claim.ballot);
        Open mine = open.get(claim.clientId);
        if (mine != null && (mine.ballot < claim.ballot || (mine.ballot == claim.ballot && peers.self() < from))) {
            mine.deferred.add(() -> grant(claim, reply));
        } else {
            grant(claim, reply);
        }
    }

    private void grant(Claim claim, Consumer<Answer> reply) {
        Answer answer = answer(claim);
        wills.afterWillOf(claim.clientId, () -> reply.accept(answer));
    }

    private Answer answer(Claim claim) {
        wills.clientReturned(claim.clientId, claim.user, claim.cleanStart);
        return new Answer(
                Optional.ofNullable(table.find(claim.clientId)).map(s -> new Holding(s.epoch, s.user, s.stored())));
    }
}
