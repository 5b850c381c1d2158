package io.skipcast.node.admin;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Peers;
import java.util.Map;
import java.util.function.Consumer;

/** Makes requests while the broker serves, and again in each new view until they are answered. So they must be safe to repeat. */
final class Requests {
    private final Peers peers;
    private final LeaseGate lease;

    Requests(Peers peers, LeaseGate lease) {
        this.peers = peers;
        this.lease = lease;
    }

    <A extends Record, Q extends Record & Peers.Request<A>> void askAll(Q request, Consumer<Map<Long, A>> done) {
        untilAnswered(answer -> peers.askEach(peers.members(), request, answer), done);
    }

    /** A new view must cancel the answer of an {@code attempt}. */
    <A> void untilAnswered(Consumer<Consumer<A>> attempt, Consumer<A> done) {
        peers.untilDone(finished -> lease.then(peers.inThisView(() -> attempt.accept(answer -> {
            finished.run();
            done.accept(answer);
        }))));
    }
}
