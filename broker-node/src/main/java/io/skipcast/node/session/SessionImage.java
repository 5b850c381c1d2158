package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.Optional;

/** All that a stored session holds, as it moves to another broker by handover or adoption. */
record SessionImage(
        String clientId,
        String user,
        long epoch,
        long expirySeconds,
        long offlineSinceMillis,
        List<SubscribeOptions> subscriptions,
        List<Queued> queue,
        long lastPosition,
        List<Received> received) {
    enum Stage {
        WAITING,
        SENT,
        /** The client has sent PUBREC. */
        RELEASED
    }

    record Queued(long position, InternalMessage message, DeliveryOptions grant, Stage stage) {}

    /**
     * A QoS 2 publish that the client has not released.
     *
     * @param unrouted the message, until every target has acknowledged it
     * @param ids the ids under which it has been routed
     */
    record Received(int packetId, Optional<InternalMessage> unrouted, List<MessageId> ids) {}
}
