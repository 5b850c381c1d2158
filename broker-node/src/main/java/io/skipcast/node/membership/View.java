package io.skipcast.node.membership;

import java.util.List;

/**
 * A numbered list of members that all of them have agreed to.
 *
 * @param clusterId a random number that all the views of one cluster share
 * @param generation the Skip Graph that the view routes through
 * @param members oldest first
 * @param history the last active view and the attempts since, of each of which this view has a majority
 * @param departed the members of those that are not in this one
 * @param drained those of the departed that left in good order, whose leases nobody need wait out
 */
public record View(
        long clusterId,
        long number,
        long generation,
        List<Member> members,
        List<ViewRecord> history,
        List<MemberRef> departed,
        List<Long> drained) {
    public List<Long> ids() {
        return members.stream().map(Member::id).toList();
    }

    ViewRecord viewRecord() {
        return new ViewRecord(
                number, generation, false, members.stream().map(MemberRef::of).toList(), departed);
    }
}
