package io.skipcast.node.membership;

/**
 * Where a broker stands in its cluster.
 *
 * <pre>
 * NEWCOMER   -> INSTALLING  a view that includes it is installed
 * INSTALLING -> ADOPTING    every member has stored the view, and so takes no more writes from an earlier one
 * ADOPTING   -> SETTLING    every member has opened its shards and waited out the leases that it gave to departed
 *                           brokers, and this one has promised no later view
 * SETTLING   -> ACTIVE      every member has stored that the view is active
 * any        -> INSTALLING  a later view is installed
 * </pre>
 *
 * A broker serves while it is ACTIVE and holds a lease. It ends, in any phase, by leaving or by being evicted.
 */
enum MemberPhase {
    NEWCOMER,
    INSTALLING,
    ADOPTING,
    SETTLING,
    ACTIVE;

    /** Throws unless the move is one of those above. */
    MemberPhase moveTo(MemberPhase next) {
        if (next != INSTALLING && next.ordinal() != ordinal() + 1) {
            throw new IllegalStateException("a member cannot go from " + this + " to " + next);
        }
        return next;
    }
}
