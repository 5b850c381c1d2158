package io.skipcast.node.admin;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Makes an operator's requests of other brokers. They must be safe to repeat, since a new view starts them again. */
final class Requests {
    private static final long BRIEF_MILLIS = 2_000;

    private record Wait(long untilMillis, Runnable finish) {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Clock clock;
    private final Set<Wait> waits = new LinkedHashSet<>();

    Requests(Peers peers, LeaseGate lease, Clock clock) {
        this.clock = clock;
        this.peers = peers;
        this.lease = lease;
    }

    <A extends Record, Q extends Record & Peers.Request<A>> void askAll(Q request, Consumer<Map<Long, A>> done) {
        untilAnswered(answer -> peers.askEach(peers.members(), request, answer), done);
    }

    /** Asks once, even while the broker does not serve, and soon goes on with the answers that it has. */
    <A extends Record, Q extends Record & Peers.Request<A>> void askAllBriefly(Q request, Consumer<Map<Long, A>> done) {
        Map<Long, A> answers = new LinkedHashMap<>();
        Wait wait = new Wait(clock.millis() + BRIEF_MILLIS, () -> done.accept(new LinkedHashMap<>(answers)));
        waits.add(wait);
        Countdown members = new Countdown(() -> end(wait));
        for (long member : peers.members()) {
            Runnable answered = members.add();
            peers.ask(member, request, (A answer) -> {
                answers.put(member, answer);
                answered.run();
            });
        }
        members.start();
    }

    void tick() {
        while (!waits.isEmpty() && waits.iterator().next().untilMillis <= clock.millis()) {
            end(waits.iterator().next());
        }
    }

    /** Makes an attempt once the broker serves, and again in each new view, which must cancel the last one's answer. */
    <A> void untilAnswered(Consumer<Consumer<A>> attempt, Consumer<A> done) {
        peers.untilDone(finished -> lease.then(peers.inThisView(() -> attempt.accept(answer -> {
            finished.run();
            done.accept(answer);
        }))));
    }

    private void end(Wait wait) {
        if (waits.remove(wait)) {
            wait.finish.run();
        }
    }
}
