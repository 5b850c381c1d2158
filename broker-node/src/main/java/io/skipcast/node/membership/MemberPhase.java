package io.skipcast.node.membership;

/**
 * Where a broker stands in its cluster.
 *
 * <pre>
 * NEWCOMER -> FENCING    a view that includes it is installed
 * FENCING  -> ADOPTING   every member has stored the view, and the departed brokers' leases have run out
 * ADOPTING -> SETTLING   every member has opened its shards, and this one has promised no later view
 * SETTLING -> ACTIVE     every member has stored that the view is active
 * any      -> FENCING    a later view is installed
 * </pre>
 *
 * A broker serves while it is ACTIVE and holds a lease. It ends, in any phase, by leaving or by being evicted.
 */
enum MemberPhase {
    NEWCOMER,
    FENCING,
    ADOPTING,
    SETTLING,
    ACTIVE;

    /** Throws unless the move is one of those above. */
    MemberPhase moveTo(MemberPhase next) {
        if (next != FENCING && next.ordinal() != ordinal() + 1) {
            throw new IllegalStateException("a member cannot go from " + this + " to " + next);
        }
        return next;
    }
}
