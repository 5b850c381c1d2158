package io.skipcast.broker.internal.mqtt;

import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.message.Filter;
import io.skipcast.broker.internal.session.Subscribe;
import java.util.List;

/** Hears the packets that a client sends. */
public interface PacketHandler {
    long EXPIRY_UNCHANGED = -1;

    void connect(Connect packet);

    /** The packet id is 0 at QoS 0. */
    void publish(Envelope message, int packetId);

    /** PUBACK, PUBREC, PUBREL or PUBCOMP. */
    void acknowledge(int type, int packetId, boolean failed);

    void subscribe(int packetId, List<Subscribe> subscriptions);

    void unsubscribe(int packetId, List<Filter> filters);

    void ping();

    void disconnect(boolean publishWill, long sessionExpirySeconds);
}
