package io.skipcast.node.client;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection, as the node sees it. The node calls it on the node's thread, and it must act on the calls in their
 * order, those through an {@link Audience} included. It must not call back into the node before it returns.
 */
public interface ConnectedClient {
    /**
     * Accepts the CONNECT. The node keeps the QoS 1 and 2 messages of a {@code stored} session and sends them through
     * {@link #deliverStored}. For any other session the connection keeps them, and numbers and acknowledges them itself.
     */
    void accepted(boolean sessionPresent, boolean stored);

    /** Ends the connection, or refuses its CONNECT. The node has already let go of it, and ignores its later calls. */
    void dismiss(DisconnectReason reason);

    /** Answers {@link ClientHandle#subscribe}, in order. An entry is false if that subscription was over the limit. */
    void subscribed(int packetId, List<Boolean> granted);

    /** Answers {@link ClientHandle#unsubscribe}, saying of each filter whether it was subscribed. */
    void unsubscribed(int packetId, List<Boolean> existed);

    /** Answers a QoS 1 or 2 {@link ClientHandle#publish}, in order. */
    void published(int packetId, PublishOutcome outcome);

    /** Answers {@link ClientHandle#reportWhenPublished}, which a client that publishes nothing never calls. */
    default void allPublished() {}

    /** Answers {@link ClientHandle#release}: send PUBCOMP. */
    void released(int packetId, boolean known);

    /**
     * Asked before a shared subscription picks this client, since no other member would get what it drops. Also asked before
     * a message takes a packet id or a place in a pacer, which the client could notice.
     */
    default boolean mayReceive(String topic) {
        return true;
    }

    /** As the connection last reported it, which may be half a second ago. */
    default ConnectionQueue queue() {
        return ConnectionQueue.EMPTY;
    }

    /** Null if an audience is to call this client itself, on the node's thread. */
    default Audience.@Nullable Host host() {
        return null;
    }

    void deliver(InternalMessage message, DeliveryOptions options);

    /** Sends a stored session's message under the given packet id. The node has already applied Receive Maximum. */
    void deliverStored(InternalMessage message, DeliveryOptions options, int packetId, boolean duplicate);

    default void deliverRun(NumberedRun run, DeliveryOptions options) {
        for (int i = run.from(); i < run.to(); i++) {
            deliverStored(run.messages().get(i), options, run.packetId(i), false);
        }
    }

    /** Sends PUBREL for a stored session's QoS 2 message. */
    void releaseStored(int packetId);

    /** Asks for {@link ClientHandle#drained}, once all that was delivered so far has gone to the socket. */
    void reportWhenDrained();
}
