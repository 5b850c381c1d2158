package io.skipcast.node.routing;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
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
    record Drain() implements Peers.Request<Drained> {}

    record Drained(long sequence) {}

    private final Peers peers;
    private List<Consumer<Map<Long, Long>>> waiters = new ArrayList<>();

    PublishFlush(Parts parts, Pipeline pipeline) {
        this.peers = parts.peers();
        // A member that does not serve yet has still to publish what it adopted.
        peers.answer(
                Drain.class,
                Lane.CONTROL,
                Drained.class,
                (from, request, reply) -> parts.serving()
                        .then(() -> pipeline.afterPublished(sequence -> reply.accept(new Drained(sequence)))));
    }

    /** Gives each origin's last sequence number before the barrier. Any later message is routed after this call. */
    public void pass(Consumer<Map<Long, Long>> passed) {
        waiters.add(passed);
    }

    void installed() {
        waiters.clear();
    }

    /** False if nobody was waiting. */
    boolean flush() {
        if (waiters.isEmpty()) {
            return false;
        }
        List<Consumer<Map<Long, Long>>> round = waiters;
        waiters = new ArrayList<>();
        peers.askEach(peers.members(), new Drain(), (Map<Long, Drained> answers) -> {
            Map<Long, Long> sequences = new LinkedHashMap<>();
            answers.forEach((origin, drained) -> sequences.put(origin, drained.sequence));
            round.forEach(waiter -> waiter.accept(sequences));
        });
        return true;
    }
}
