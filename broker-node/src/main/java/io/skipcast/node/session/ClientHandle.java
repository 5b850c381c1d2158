package io.skipcast.node.session;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;

/**
 * The core, as one connection sees it. Call it on the core thread, in the order of the packets, and only once the client
 * has been accepted. {@link #closed} may come at any time.
 */
public interface ClientHandle {
    /** The packet id is 0 at QoS 0, which is not answered. The core recognises a repeated QoS 2 publish. */
    void publish(InternalMessage message, int packetId);

    /** The client sent PUBREL. */
    void release(int packetId);

    void subscribe(int packetId, List<SubscribeOptions> subscriptions);

    void unsubscribe(int packetId, List<Filter> filters);

    /** A stored message is done with: PUBACK, PUBCOMP, a PUBREC with an error, or too large to send. */
    void storedCompleted(int packetId);

    /** The client sent PUBREC for a stored message. */
    void storedReceived(int packetId);

    /** The connection has ended. {@code expirySeconds} is the session expiry as it then stood. */
    void closed(boolean publishWill, long expirySeconds);
}
