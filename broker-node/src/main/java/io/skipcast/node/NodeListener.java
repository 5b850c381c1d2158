package io.skipcast.node;

import io.skipcast.node.admin.AdminListener;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.coordinator.CoordinatorListener;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PresenceFormat;
import org.jspecify.annotations.Nullable;

/** What a node tells the program around it, on the node's thread. */
public interface NodeListener extends CoordinatorListener, AdminListener {
    /** The node has started or stopped serving, or its view or leader has changed. */
    void statusChanged(NodeStatus status);

    /** Says how far publishers must be pushed back, each time that changes. */
    void congested(Congestion congestion);

    /** The node has work left, so it needs another turn even if no event comes. */
    void turnWanted();

    /** Asked once, when the node is made. With none, it publishes no presence events. */
    default @Nullable PresenceFormat presence() {
        return null;
    }

    /** A will or a presence event has been routed from here. Its client may have been a departed broker's. */
    default void willPublished(String clientId, InternalMessage will) {}

    /** The node has dismissed its clients and is finished. Start a new one, with a new id, on the same data directory. */
    void evicted(String reason);

    /** The node can never join, as when its name is taken. The broker should stop with this message. */
    void refused(String reason);
}
