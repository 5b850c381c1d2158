package io.skipcast.node.membership;

import java.util.List;

/**
 * A numbered list of members that all of them have agreed to, with what they must do before they serve in it.
 *
 * @param members oldest first
 * @param history the last active view and the attempts since, of each of which this view has a majority
 * @param departed the members of those that are not in this one
 * @param heirs the members that keep the state in their data directories; any other newcomer starts empty
 * @param orphans the departed whose state no heir brings, so that it is adopted from the replica
 * @param novices the members and departed that have never served
 * @param adopted the brokers whose state earlier views adopted whole. Only their directories may be overwritten.
 */
public record View(
        long lineage,
        long number,
        long generation,
        List<Member> members,
        List<ViewRecord> history,
        List<MemberRef> departed,
        List<Long> drained,
        List<Long> heirs,
        List<MemberRef> orphans,
        List<Long> novices,
        List<Long> adopted) {
    public List<Long> ids() {
        return members.stream().map(Member::id).toList();
    }

    ViewRecord roster() {
        return new ViewRecord(
                number, generation, false, members.stream().map(MemberRef::of).toList(), departed, novices, adopted);
    }
}
