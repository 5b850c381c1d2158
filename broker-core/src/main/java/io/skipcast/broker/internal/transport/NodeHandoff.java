package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.mqtt.PacketType;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.session.Client;
import io.skipcast.node.session.ClientHandle;
import io.skipcast.node.session.MovableClient;
import java.util.List;

/**
 * A connection's two ways between its loop and the core's. The {@link Client} methods run on the core thread, and the
 * others on the connection's. Each only records a call in a {@link Handoff}, so neither side re-enters the other.
 */
final class NodeHandoff implements MovableClient {
    private final ClientConnection connection;
    private final OutboundPublishHandler deliveries;
    private final ConnectionLoop loop;

    @SuppressWarnings("NullAway.Init") // Set on the core thread by the first call that crosses.
    private ClientHandle handle;

    NodeHandoff(ClientConnection connection, OutboundPublishHandler deliveries, ConnectionLoop loop) {
        this.connection = connection;
        this.deliveries = deliveries;
        this.loop = loop;
    }

    ConnectionLoop loop() {
        return loop;
    }

    OutboundPublishHandler deliveries() {
        return deliveries;
    }

    void connect(ConnectRequest login) {
        loop.toCore().add(() -> {
            try {
                handle = loop.services().gateway().connect(this, login);
            } catch (RuntimeException e) {
                dismiss(DisconnectReason.UNAVAILABLE);
                throw e;
            }
        });
    }

    void publish(InternalMessage message, int packetId) {
        loop.toCore().add((link, sent, unused, id) -> link.handle.publish(sent, id), this, message, message, packetId);
        loop.toCore().charge(message.weight());
    }

    void release(int packetId) {
        loop.toCore().add((link, id) -> link.handle.release(id), this, packetId);
    }

    void subscribe(int packetId, List<SubscribeOptions> subscriptions, int weight) {
        loop.toCore().add(() -> handle.subscribe(packetId, subscriptions));
        loop.toCore().charge(weight);
    }

    void unsubscribe(int packetId, List<Filter> filters, int weight) {
        loop.toCore().add(() -> handle.unsubscribe(packetId, filters));
        loop.toCore().charge(weight);
    }

    void storedCompleted(int packetId) {
        loop.toCore().add((link, id) -> link.handle.storedCompleted(id), this, packetId);
    }

    void storedReceived(int packetId) {
        loop.toCore().add((link, id) -> link.handle.storedReceived(id), this, packetId);
    }

    void closed(boolean publishWill, long expirySeconds) {
        loop.toCore().add(() -> {
            if (handle != null) {
                handle.closed(publishWill, expirySeconds);
            }
        });
    }

    @Override
    public void accepted(boolean sessionPresent, boolean stored) {
        loop.fromCore().add(() -> connection.accepted(sessionPresent, stored));
    }

    @Override
    public void dismiss(DisconnectReason reason) {
        loop.fromCore().add(() -> connection.closer().dismissed(reason));
    }

    @Override
    public void refer(String address) {
        loop.fromCore().add(() -> connection.closer().sendAway(address));
    }

    @Override
    public void moveTo(String address) {
        loop.fromCore().add(() -> connection.moveTo(address));
    }

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {
        List<Boolean> answers = List.copyOf(granted);
        loop.fromCore().add(() -> connection.ifOpen(open -> open.subscriptions().subscribed(packetId, answers)));
    }

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {
        List<Boolean> answers = List.copyOf(existed);
        loop.fromCore().add(() -> connection.ifOpen(open -> open.subscriptions().unsubscribed(packetId, answers)));
    }

    @Override
    public void published(int packetId, PublishOutcome outcome) {
        loop.fromCore().add((to, how, unused, id) -> to.published(how), connection, outcome, outcome, packetId);
    }

    @Override
    public void released(int packetId, boolean known) {
        loop.fromCore().add(() -> connection.ifOpen(open -> open.publishes().released(packetId, known)));
    }

    @Override
    public void deliver(InternalMessage message, DeliveryOptions grant) {
        loop.fromCore().add((to, sent, how, unused) -> to.deliver(sent, how), deliveries, message, grant, 0);
        loop.chargeDelivery(message);
    }

    @Override
    public void deliverStored(InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate) {
        loop.fromCore()
                .add(
                        OutboundPublishHandler::deliverStored,
                        deliveries,
                        message,
                        grant,
                        duplicate ? -packetId : packetId);
        loop.chargeDelivery(message);
    }

    @Override
    public void releaseStored(int packetId) {
        loop.fromCore().add(() -> connection.ifOpen(open -> connection.sender().ack(PacketType.PUBREL, packetId)));
    }
}
