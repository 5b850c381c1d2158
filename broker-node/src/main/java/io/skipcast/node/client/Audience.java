package io.skipcast.node.client;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;

/** A fixed set of subscribers, prepared so that a message reaches them all with one hand-off per event loop. */
@FunctionalInterface
public interface Audience {
    void deliver(InternalMessage message);

    /** Prepares audiences, on the node's thread. The two arrays run in parallel and are never changed afterwards. */
    @FunctionalInterface
    interface Factory {
        Audience of(ConnectedClient[] clients, DeliveryOptions[] options);
    }
}
