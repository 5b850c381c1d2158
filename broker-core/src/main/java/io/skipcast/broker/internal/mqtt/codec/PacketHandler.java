package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;

/** Hears the packets that a client sends. */
public interface PacketHandler {
    long EXPIRY_UNCHANGED = -1;

    void connect(Connect packet);

    /** The packet id is 0 at QoS 0. */
    void publish(InternalMessage message, int packetId);

    /** PUBACK, PUBREC, PUBREL or PUBCOMP. */
    void acknowledge(int type, int packetId, boolean failed);

    void subscribe(int packetId, List<SubscribeOptions> subscriptions);

    void unsubscribe(int packetId, List<Filter> filters);

    void ping();

    /** An AUTH packet that starts a re-authentication. */
    void reauthenticate(String method, byte[] data);

    void disconnect(boolean publishWill, long sessionExpirySeconds);
}
