package io.skipcast.broker;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one broker sees it.
 *
 * @param self that broker's name
 * @param state that broker's state
 * @param waitingFor why it is not ready, or empty
 * @param view the number of the current membership, or 0 before the first
 * @param leader the leader's name, or null during an election
 * @param brokers the members, oldest first
 */
public record ClusterStatus(
        String self,
        State state,
        String waitingFor,
        long view,
        @Nullable String leader,
        List<Member> brokers,
        Election election,
        Overlay overlay) {
    /** Where a broker is in its life. */
    public enum State {
        /** Not yet a member of a working cluster. */
        JOINING,
        READY,
        /** Membership is changing, or the majority is silent. Clients stay connected, and acknowledgements wait. */
        PAUSED,
        DRAINING,
        STOPPED
    }

    /**
     * A broker of the cluster.
     *
     * @param mqtt the {@code host:port} for MQTT clients, or empty
     * @param websocket the URL for browsers, or empty
     * @param replicated whether all that it owns has its second copy
     */
    public record Member(String name, String mqtt, String websocket, State state, boolean replicated) {}

    /**
     * The latest election.
     *
     * @param messagesSent how many messages this broker sent in it
     * @param graph each broker's neighbours, by name
     */
    public record Election(int nodes, int edges, int messagesSent, Map<String, List<String>> graph) {}

    /** This broker's own keys in the Skip Graph, and the links that they hold to other brokers. */
    public record Overlay(int keys, int links) {}

    /** Whether the broker that gave this status leads. */
    public boolean leading() {
        return self.equals(leader);
    }
}
