package io.skipcast.node.membership;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What later views must know of a view.
 *
 * @param generation the Skip Graph that the view routes through
 * @param active whether the view is known to have passed its barrier
 * @param departed those whose shards the view has yet to take over; empty once it is active
 */
public record ViewRecord(
        long number, long generation, boolean active, List<MemberRef> members, List<MemberRef> departed) {
    static final Comparator<ViewRecord> BY_AGE =
            Comparator.comparingLong(ViewRecord::number).thenComparing(ViewRecord::active);

    ViewRecord activated() {
        return new ViewRecord(number, generation, true, members, List.of());
    }

    /** Everyone who may hold a part of the cluster's state. */
    List<MemberRef> holders() {
        return Stream.concat(members.stream(), departed.stream()).toList();
    }

    public boolean includes(long id) {
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).id() == id) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether these brokers are more than half of the members that have not drained, or exactly half with the oldest.
     * Any two such sets share a broker, which is what keeps two sides of a split from both serving.
     */
    boolean hasMajority(Collection<Long> present, Collection<Long> drained) {
        List<Long> voters = MemberRef.ids(members).stream()
                .filter(id -> !drained.contains(id))
                .toList();
        long votes = voters.stream().filter(present::contains).count();
        return 2 * votes > voters.size()
                || (votes > 0 && 2 * votes == voters.size() && present.contains(voters.get(0)));
    }
}
