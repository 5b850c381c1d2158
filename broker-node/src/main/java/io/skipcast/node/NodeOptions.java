package io.skipcast.node;

import io.skipcast.node.coordinator.PlacementOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.SessionOptions;

/**
 * The settings of a node.
 *
 * @param adoptionStep how many sessions and subscriptions, or retained messages, it adopts in one turn
 */
public record NodeOptions(
        ClusterOptions cluster,
        RoutingOptions routing,
        SessionOptions sessions,
        long retainedBytes,
        int adoptionStep,
        PlacementOptions placement) {
    public static final NodeOptions DEFAULTS = new NodeOptions(
            ClusterOptions.DEFAULTS,
            RoutingOptions.DEFAULTS,
            SessionOptions.DEFAULTS,
            256L << 20,
            10_000,
            PlacementOptions.DEFAULTS);

    public NodeOptions withCluster(ClusterOptions next) {
        return new NodeOptions(next, routing, sessions, retainedBytes, adoptionStep, placement);
    }

    public NodeOptions withRouting(RoutingOptions next) {
        return new NodeOptions(cluster, next, sessions, retainedBytes, adoptionStep, placement);
    }

    public NodeOptions withAdoptionStep(int next) {
        return new NodeOptions(cluster, routing, sessions, retainedBytes, next, placement);
    }

    public NodeOptions withPlacement(PlacementOptions next) {
        return new NodeOptions(cluster, routing, sessions, retainedBytes, adoptionStep, next);
    }
}
