package io.skipcast.node;

import io.skipcast.node.membership.Member;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a node.
 *
 * @param waitingFor why the node is not ready, or empty
 * @param view the number of the current view, or 0 before the first
 * @param members the view's members, oldest first
 * @param draining the names of those that are draining
 * @param replicated the names of those whose shards all have a second copy
 * @param leader the leader's name, or null during an election
 * @param electionGraph the graph that the last election built, by name
 * @param storedBytes what its shards and its standby copies take
 * @param capacityBytes what they may take
 * @param retainedGeneration changes whenever the cluster may have lost retained messages
 */
public record NodeStatus(
        State state,
        String waitingFor,
        long view,
        List<Member> members,
        Set<String> draining,
        Set<String> replicated,
        @Nullable String leader,
        Map<String, List<String>> electionGraph,
        int electionMessagesSent,
        int overlayKeys,
        int overlayLinks,
        int sessions,
        int subscriptions,
        int retainedMessages,
        long storedBytes,
        long capacityBytes,
        long clusterId,
        long retainedGeneration) {
    public enum State {
        /** Not yet in an active view. */
        JOINING,
        READY,
        /** Between two views, or without a lease. Clients stay connected, and acknowledgements wait. */
        PAUSED,
        DRAINING,
        STOPPED
    }
}
