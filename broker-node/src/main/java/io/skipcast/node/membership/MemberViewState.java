package io.skipcast.node.membership;

import java.util.List;
import java.util.Optional;

/**
 * Where a broker stands in the agreement on views.
 *
 * @param promised the highest view number that it has agreed to
 * @param history the last view that it knows to be active, then those it has installed since; empty for a newcomer
 * @param past what a newcomer found in its data directory
 *
 * @param drained the members of its history that it knows to have  left by draining
 * @param foundingWaitsFor what its join list wants before it takes part in founding a cluster, or empty
 * @param wantsViewAfter the view that it would like replaced, though the members stay, so that shards can move; or 0
 * @param declaredGone the brokers of its past that an operator has told a newcomer not to wait for
 */
record MemberViewState(
        long clusterId,
        long promised,
        List<ViewRecord> history,
        Optional<StoredView> past,

        List<Long> drained,
        String foundingWaitsFor,
        long wantsViewAfter,
        List<String> declaredGone) {
    boolean newcomer() {
        return history.isEmpty();
    }

    ViewRecord installed() {
        return history.get(history.size() - 1);
    }

    long installedNumber() {
        return newcomer() ? 0 : installed().number();
    }

    Optional<ViewRecord> lastActive() {
        return history.stream().filter(ViewRecord::active).findFirst();
    }
}
