package io.skipcast.node.routing.publish;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Asks every member to answer once all that it has published so far is acknowledged. All who ask in one turn share one
 * round. A new view cancels it.
 */
public final class PublishFlush {
    @Tag(15)
    record Flush() implements Peers.Request<Flushed> {}

    record Flushed(long sequence) {}

    private final Peers peers;
    private final ViewLocal<List<Consumer<Map<Long, Long>>>> waiters;

    public PublishFlush(Peers peers, LeaseGate lease, Pipeline pipeline) {
        this.peers = peers;
        waiters = new ViewLocal<>(peers, ArrayList::new);
        // A member that does not serve yet has still to publish what it adopted.
        peers.answer(
                Flush.class,
                Lane.CONTROL,
                Flushed.class,
                (from, request, reply) ->
                        lease.then(() -> pipeline.afterPublished(sequence -> reply.accept(new Flushed(sequence)))));
    }

    /** Gives each origin's last sequence number before the barrier. Any later message is routed after this call. */
    public void pass(Consumer<Map<Long, Long>> passed) {
        waiters.get().add(passed);
    }

    /** False if nobody was waiting. */
    public boolean flush() {
        if (waiters.get().isEmpty()) {
            return false;
        }
        List<Consumer<Map<Long, Long>>> round = waiters.get();
        waiters.set(new ArrayList<>());
        peers.askEach(peers.members(), new Flush(), (Map<Long, Flushed> answers) -> {
            Map<Long, Long> sequences = new LinkedHashMap<>();
            answers.forEach((origin, flushed) -> sequences.put(origin, flushed.sequence));
            round.forEach(waiter -> waiter.accept(sequences));
        });
        return true;
    }
}
