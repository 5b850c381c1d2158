package io.skipcast.node.coordinator;

/** What a coordinator tells the program around it, on the node's thread. */
public interface CoordinatorListener {
    /** The plan has changed, or the brokers that take clients have. */
    default void lookupChanged(PlacementLookup lookup) {}

    /** A sampled QoS 1 or 2 publish took this long from reaching the node to being acknowledged. */
    default void publishAcknowledged(long nanos) {}
}
