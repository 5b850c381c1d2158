package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import java.util.List;

/**
 * A connection, as the core sees it. The core calls it on the core thread, and it must act on the calls in their
 * order, those through an {@link Audience} included. It must not call back into the core before it returns.
 */
public interface Client {
    /**
     * Accepts the CONNECT. The core keeps the QoS 1 and 2 messages of a {@code stored} session and sends them through
     * {@link #deliverStored}. For any other session the connection keeps them, and numbers and acknowledges them itself.
     */
    void accepted(boolean sessionPresent, boolean stored);

    /** Ends the connection, or refuses its CONNECT. The core has already let go of it, and ignores its later calls. */
    void dismiss(DisconnectReason reason);

    /** Answers {@link ClientHandle#subscribe}, in order. An entry is false if that subscription was over the limit. */
    void subscribed(int packetId, List<Boolean> granted);

    /** Answers {@link ClientHandle#unsubscribe}, saying of each filter whether it was subscribed. */
    void unsubscribed(int packetId, List<Boolean> existed);

    /** Answers a QoS 1 or 2 {@link ClientHandle#publish}, in order. */
    void published(int packetId, PublishOutcome outcome);

    /** Answers {@link ClientHandle#release}: send PUBCOMP. */
    void released(int packetId, boolean known);

    void deliver(InternalMessage message, DeliveryOptions grant);

    /** Sends a stored session's message under the given packet id. The core has already applied Receive Maximum. */
    void deliverStored(InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate);

    /** Sends PUBREL for a stored session's QoS 2 message. */
    void releaseStored(int packetId);
}
