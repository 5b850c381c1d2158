package io.skipcast.node.membership;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes an installed view to the point where its members may serve. Each round starts when every member has reported
 * the one before, so none of it needs a leader.
 */
final class ViewActivation {
    enum Round {
        /** The view is on the member's disk. */
        INSTALLED,
        /** It has opened its shards, their standbys follow it, and no lease that it gave a departed broker still runs. */
        ADOPTED,
        /** It has stored that the view is active. After this round, a view that has served is known to all. */
        SETTLED
    }

    @Tag(4)
    record Reached(Round round) {}

    private final Peers peers;
    private final Consumer<Round> onCompleted;
    private final ViewLocal<Map<Round, Set<Long>>> reached;

    ViewActivation(Peers peers, Consumer<Round> onCompleted) {
        this.peers = peers;
        this.onCompleted = onCompleted;
        reached = new ViewLocal<>(peers, () -> new EnumMap<>(Round.class));
        peers.on(Reached.class, Lane.CONTROL, this::onReached);
    }

    void report(Round round) {
        peers.tellAll(new Reached(round));
    }

    /** The members that have not reported the earliest open round. */
    List<Long> stragglers() {
        for (Round round : Round.values()) {
            Set<Long> done = reached.get().getOrDefault(round, Set.of());
            if (done.size() < peers.members().size()) {
                return peers.members().stream().filter(id -> !done.contains(id)).toList();
            }
        }
        return List.of();
    }

    private void onReached(long from, Reached message) {
        Set<Long> done = reached.get().computeIfAbsent(message.round, round -> new HashSet<>());
        if (done.add(from) && done.size() == peers.members().size()) {
            onCompleted.accept(message.round);
        }
    }
}
