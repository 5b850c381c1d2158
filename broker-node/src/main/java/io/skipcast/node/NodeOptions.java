package io.skipcast.node;

import io.skipcast.node.coordinator.PlacementOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.queue.UserLimits;
import io.skipcast.node.retained.RetainedOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.storage.StorageOptions;

/** The settings of a node. */
public record NodeOptions(
        ClusterOptions cluster,
        RoutingOptions routing,
        SessionOptions sessions,
        StorageOptions storage,
        RetainedOptions retained,
        PlacementOptions placement,
        UserLimits users) {
    public NodeOptions withCluster(ClusterOptions next) {
        return new NodeOptions(next, routing, sessions, storage, retained, placement, users);
    }

    public NodeOptions withRouting(RoutingOptions next) {
        return new NodeOptions(cluster, next, sessions, storage, retained, placement, users);
    }

    public NodeOptions withSessions(SessionOptions next) {
        return new NodeOptions(cluster, routing, next, storage, retained, placement, users);
    }

    public NodeOptions withStorage(StorageOptions next) {
        return new NodeOptions(cluster, routing, sessions, next, retained, placement, users);
    }

    public NodeOptions withRetained(RetainedOptions next) {
        return new NodeOptions(cluster, routing, sessions, storage, next, placement, users);
    }

    public NodeOptions withPlacement(PlacementOptions next) {
        return new NodeOptions(cluster, routing, sessions, storage, retained, next, users);
    }
}
