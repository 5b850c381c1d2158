package io.skipcast.node.storage;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a draining broker when it may leave: once each shard that it holds has a complete copy on a broker that stays, or
 * when none stays. It asks only after it has begun to drain, so of two that drain together at least one sees the other.
 */
final class ShardHandoff {
    private static final long ASK_MILLIS = 100;

    @Tag(55)
    record AskHoldings() implements Peers.Request<Holdings> {}

    /** {@code shardIds} are those of which it has a complete copy in this view. */
    record Holdings(boolean staying, List<Long> shardIds) {}

    private final Peers peers;
    private final Clock clock;
    private final Copies copies;
    private final ViewLocal<Long> askAtMillis;
    private @Nullable Runnable onSafe;

    ShardHandoff(Peers peers, Clock clock, Copies copies, BooleanSupplier draining) {
        this.peers = peers;
        this.clock = clock;
        this.copies = copies;
        askAtMillis = new ViewLocal<>(peers, () -> Long.MIN_VALUE);
        peers.answer(
                AskHoldings.class,
                Lane.CONTROL,
                Holdings.class,
                (from, ask, reply) -> reply.accept(new Holdings(!draining.getAsBoolean(), held())));
    }

    void start(Runnable safe) {
        onSafe = safe;
    }

    /** Call it while the view is active. */
    void advance() {
        if (onSafe != null && clock.millis() >= askAtMillis.get()) {
            askAtMillis.set(Long.MAX_VALUE);
            peers.askEach(peers.others(), new AskHoldings(), (Map<Long, Holdings> answers) -> {
                List<Holdings> staying =
                        answers.values().stream().filter(Holdings::staying).toList();
                Runnable safe = onSafe;
                if (safe != null
                        && (staying.isEmpty()
                                || staying.stream()
                                        .flatMap(each -> each.shardIds.stream())
                                        .toList()
                                        .containsAll(held()))) {
                    onSafe = null;
                    safe.run();
                }
                askAtMillis.set(clock.millis() + ASK_MILLIS);
            });
        }
    }

    private List<Long> held() {
        return copies.all().stream()
                .map(Copy::complete)
                .filter(manifest -> manifest != null && manifest.epoch() == peers.viewNumber())
                .map(manifest -> Objects.requireNonNull(manifest).identity().shardId())
                .toList();
    }
}
