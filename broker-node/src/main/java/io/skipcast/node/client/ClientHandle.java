package io.skipcast.node.client;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;

/**
 * The node, as one connection sees it. Call it on the node's thread, in the order of the packets, and only once the client
 * has been accepted. {@link #closed} may come at any time.
 */
public interface ClientHandle {
    /** The packet id is 0 at QoS 0, which is not answered. The node recognises a repeated QoS 2 publish. */
    void publish(InternalMessage message, int packetId);

    /** The client sent PUBREL. */
    void release(int packetId);

    void subscribe(int packetId, List<SubscribeOptions> subscriptions);

    void unsubscribe(int packetId, List<Filter> filters);

    /**
     * Opens a subscription with a cursor, which belongs to this connection and not to its session. Its messages come through
     * {@link ConnectedClient#deliver}, each with its cursor, and at the pace of {@link #drained}. It replaces the session's
     * ordinary subscriptions to the same filters.
     */
    ReplayHandle replay(ReplayRequest request, ReplayListener listener);

    void storedAcknowledged(AckKind kind, int packetId);

    /** The same for the PUBACKs of so many packet ids in a row. */
    void storedPubacks(int firstPacketId, int count);

    /** Asks for {@link ConnectedClient#allPublished}, once all that the client has published so far has finished. */
    void reportWhenPublished();

    /** Answers {@link ConnectedClient#reportWhenDrained}. */
    void drained();

    /**
     * The client has lost the right to publish its will, or has it again. This may come before the client is accepted.
     * {@code stored} runs once a crash would no longer undo it.
     */
    void allowWill(boolean allowed, Runnable stored);

    /**
     * The connection has ended.
     *
     * @param graceful whether the client said goodbye, which it may do and still ask for its will
     * @param expirySeconds the session expiry as it then stood
     */
    void closed(boolean graceful, boolean publishWill, long expirySeconds);

    /** For a message of a shared subscription that the client may no longer read, or had not finished with when it left. */
    void returnShared(InternalMessage message, DeliveryOptions options);

    /** The same for a stored session's message, which counts as {@link AckKind#SKIPPED} once the group has it back. */
    void returnStored(InternalMessage message, DeliveryOptions options, int packetId);
}
