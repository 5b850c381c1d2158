package io.skipcast.node.coordinator;

/** What a coordinator tells the program around it, on the core thread. */
public interface CoordinatorListener {
    /** The plan has changed, or the brokers that take clients have. */
    default void directoryChanged(Directory directory) {}

    /** A sampled QoS 1 or 2 publish took this long from reaching the core to being acknowledged. */
    default void publishAcknowledged(long nanos) {}
}
