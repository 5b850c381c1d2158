package io.skipcast.broker.internal.cluster;

import java.util.List;

/**
 * A numbered list of members that all of them have agreed to, with what they must do before they serve in it.
 *
 * @param members oldest first
 * @param history the last active view and the attempts since, of each of which this view has a majority
 * @param departed the members of those that are not in this one
 * @param heirs the members that keep the state in their data directories; any other newcomer discards it
 * @param orphans the departed whose state no heir brings, so that it is adopted from the replica
 * @param lost as in {@link Roster}: one of them that returns holds the only copy of its state, and must not discard it
 */
public record View(
        long lineage,
        long number,
        long generation,
        List<Member> members,
        List<Roster> history,
        List<Seat> departed,
        List<Long> drained,
        List<Long> heirs,
        List<Orphan> orphans,
        List<Long> lost) {
    /** A broker that never served may have written nothing, and then nothing is lost with it. */
    public record Orphan(Seat seat, boolean served) {}

    public List<Long> ids() {
        return members.stream().map(Member::id).toList();
    }

    Roster roster() {
        return new Roster(
                number, generation, false, members.stream().map(Seat::of).toList(), departed, lost);
    }
}
