package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.ConnectionQueue;
import io.skipcast.node.client.MovableClient;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * A connection's two ways between its loop and the node's. The {@link ConnectedClient} methods run on the node's thread, and the
 * others on the connection's. Each only records a call in a {@link Handoff}, so neither side re-enters the other.
 */
final class NodeHandoff implements MovableClient {
    private final ClientConnection connection;
    private final OutboundPublishHandler deliveries;
    private final ConnectionLoop loop;
    private boolean willAllowed = true;
    // The PUBACKs that have been read, and that the node has yet to hear of.
    private int firstPuback;
    private int pubacks;

    @SuppressWarnings("NullAway.Init") // Set on the node's thread by the first call that crosses.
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

    void connect(ConnectRequest request) {
        loop.toNode().add(() -> handle = loop.connectToNode(this, request));
    }

    void publish(InternalMessage message, int packetId) {
        loop.toNode().add((link, sent, unused, id) -> link.handle.publish(sent, id), this, message, message, packetId);
        loop.toNode().charge(message.weight());
    }

    void reportWhenPublished() {
        loop.toNode().add(() -> handle.reportWhenPublished());
    }

    void release(int packetId) {
        loop.toNode().add((link, id) -> link.handle.release(id), this, packetId);
    }

    void subscribe(int packetId, List<SubscribeOptions> subscriptions, int weight) {
        loop.toNode().add(() -> handle.subscribe(packetId, subscriptions));
        loop.toNode().charge(weight);
    }

    void unsubscribe(int packetId, List<Filter> filters, int weight) {
        loop.toNode().add(() -> handle.unsubscribe(packetId, filters));
        loop.toNode().charge(weight);
    }

    /** {@code opening} runs on the node's thread. */
    void replay(ReplayRequest request, ReplayListener listener, Consumer<ReplayHandle> opening) {
        loop.toNode().add(() -> opening.accept(handle.replay(request, listener)));
    }

    /** PUBACKs for packet ids in a row cross as one call, at the next {@link #reportPubacks}. */
    void storedAcknowledged(AckKind kind, int packetId) {
        if (kind == AckKind.PUBACK) {
            addPuback(packetId);
            return;
        }
        reportPubacks();
        loop.toNode()
                .add((link, how, unused, id) -> link.handle.storedAcknowledged(how, id), this, kind, kind, packetId);
    }

    private void addPuback(int packetId) {
        if (pubacks == 0 || pubacks == PacketIds.MAX || packetId != PacketIds.after(firstPuback, pubacks)) {
            reportPubacks();
            firstPuback = packetId;
        }
        pubacks++;
    }

    void reportPubacks() {
        if (pubacks > 0) {
            loop.toNode()
                    .add(
                            (link, ids) -> link.handle.storedPubacks(ids >>> 16, ids & PacketIds.MAX),
                            this,
                            firstPuback << 16 | pubacks);
            pubacks = 0;
        }
    }

    void drained() {
        loop.toNode().add(() -> handle.drained());
    }

    void returnShared(InternalMessage message, DeliveryOptions options) {
        loop.toNode().add(() -> handle.returnShared(message, options));
    }

    void returnStored(InternalMessage message, DeliveryOptions options, int packetId) {
        loop.toNode().add(() -> handle.returnStored(message, options, packetId));
    }

    /** Completes once the node has stored the change, if it is one. */
    CompletionStage<Boolean> allowWill(boolean allowed) {
        if (allowed == willAllowed) {
            return CompletableFuture.completedFuture(true);
        }
        willAllowed = allowed;
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        loop.toNode().add(() -> {
            if (handle != null) {
                handle.allowWill(allowed, () -> stored.complete(true));
            }
        });
        return stored;
    }

    void closed(boolean graceful, boolean publishWill, long expirySeconds) {
        reportPubacks();
        loop.toNode().add(() -> {
            if (handle != null) {
                handle.closed(graceful, publishWill, expirySeconds);
            }
        });
    }

    @Override
    public void accepted(boolean sessionPresent, boolean stored) {
        loop.fromNode().add(() -> connection.accepted(sessionPresent, stored));
    }

    @Override
    public void dismiss(DisconnectReason reason) {
        loop.fromNode().add(() -> connection.closer().dismissed(reason));
    }

    @Override
    public void refer(String address) {
        loop.fromNode().add(() -> connection.closer().sendAway(address));
    }

    @Override
    public void moveTo(String address) {
        loop.fromNode().add(() -> connection.moveTo(address));
    }

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {
        List<Boolean> answers = List.copyOf(granted);
        loop.fromNode().add(() -> connection.ifOpen(open -> open.subscriptions().subscribed(answers)));
    }

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {
        List<Boolean> answers = List.copyOf(existed);
        loop.fromNode().add(() -> connection.ifOpen(open -> open.subscriptions().unsubscribed(packetId, answers)));
    }

    @Override
    public void published(int packetId, PublishOutcome outcome) {
        loop.fromNode().add((to, how, unused, id) -> to.published(how), connection, outcome, outcome, packetId);
    }

    @Override
    public void allPublished() {
        loop.fromNode().add(() -> connection.ifOpen(open -> open.publishes().allPublished()));
    }

    @Override
    public void released(int packetId, boolean known) {
        loop.fromNode().add(() -> connection.ifOpen(open -> open.publishes().released(packetId, known)));
    }

    @Override
    public ConnectionQueue queue() {
        return deliveries.reported();
    }

    @Override
    public boolean mayReceive(String topic) {
        return deliveries.mayReceive(topic);
    }

    @Override
    public void deliver(InternalMessage message, DeliveryOptions delivery) {
        loop.fromNode().add((to, sent, how, unused) -> to.deliver(sent, how), deliveries, message, delivery, 0);
        loop.chargeDelivery(message);
    }

    @Override
    public void deliverStored(InternalMessage message, DeliveryOptions delivery, int packetId, boolean duplicate) {
        loop.fromNode()
                .add(
                        OutboundPublishHandler::deliverStored,
                        deliveries,
                        message,
                        delivery,
                        duplicate ? -packetId : packetId);
        loop.chargeDelivery(message);
    }

    @Override
    public void deliverRun(NumberedRun run, DeliveryOptions delivery) {
        loop.fromNode().add((to, sent, how, unused) -> to.deliverRun(sent, how), deliveries, run, delivery, 0);
        loop.chargeDelivery(run);
    }

    @Override
    public Audience.Host host() {
        return loop;
    }

    @Override
    public void releaseStored(int packetId) {
        loop.fromNode().add(() -> connection.ifOpen(open -> connection.sender().ack(PacketType.PUBREL, packetId)));
    }

    @Override
    public void reportWhenDrained() {
        loop.fromNode().add(deliveries::reportWhenDrained);
    }
}
