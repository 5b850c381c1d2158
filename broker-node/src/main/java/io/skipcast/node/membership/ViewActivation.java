package io.skipcast.node.membership;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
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
        /** The view is in the member's journal, and no lease that it granted to a departed broker is still running. */
        FENCED,
        /** It has adopted its share of the departed brokers' state, and that is stored. */
        ADOPTED,
        /** It has stored that the view is active. After this round, a view that has served is known to all. */
        SETTLED
    }

    /** With {@link Round#ADOPTED}, {@code whole} has the orphans whose journals the member could read in full. */
    @Tag(4)
    record Reached(Round round, List<Long> whole) {}

    private final Peers peers;
    private final Consumer<Round> onCompleted;
    private final Map<Round, Set<Long>> reached = new EnumMap<>(Round.class);
    private final List<Long> whole = new ArrayList<>();

    ViewActivation(Peers peers, Consumer<Round> onCompleted) {
        this.peers = peers;
        this.onCompleted = onCompleted;
        peers.on(Reached.class, Lane.CONTROL, this::onReached);
    }

    void reset() {
        reached.clear();
        whole.clear();
    }

    void report(Round round) {
        peers.tellAll(new Reached(round, List.of()));
    }

    void reportAdopted(List<Long> readWhole) {
        peers.tellAll(new Reached(Round.ADOPTED, readWhole));
    }

    /** Once {@link Round#ADOPTED} is complete: the orphans that every member read in full, and so took its share of. */
    List<Long> adoptedWhole() {
        return whole.stream().sorted().toList();
    }

    /** The members that have not reported the earliest open round. */
    List<Long> stragglers() {
        for (Round round : Round.values()) {
            Set<Long> done = reached.getOrDefault(round, Set.of());
            if (done.size() < peers.members().size()) {
                return peers.members().stream().filter(id -> !done.contains(id)).toList();
            }
        }
        return List.of();
    }

    private void onReached(long from, Reached message) {
        Set<Long> done = reached.computeIfAbsent(message.round, round -> new HashSet<>());
        if (message.round == Round.ADOPTED) {
            if (done.isEmpty()) {
                whole.addAll(message.whole);
            }
            whole.retainAll(message.whole);
        }
        if (done.add(from) && done.size() == peers.members().size()) {
            onCompleted.accept(message.round);
        }
    }
}
