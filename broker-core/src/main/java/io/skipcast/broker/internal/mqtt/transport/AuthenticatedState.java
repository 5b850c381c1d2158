package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Permissions;
import org.jspecify.annotations.Nullable;

/** The parts that a connection has once its client is authenticated. */
record AuthenticatedState(
        NodeHandoff node,
        OutboundPublishHandler deliveries,
        InboundPublishHandler publishes,
        SubscriptionHandler subscriptions,
        ConnectionHooks hooks,
        Permissions permissions,
        @Nullable String willTopic) {

    static AuthenticatedState of(
            ClientConnection connection, ConnectionLoop loop, Connect packet, Admission.Granted granted) {
        OutboundPublishHandler deliveries = new OutboundPublishHandler(connection, packet, granted.permissions());
        NodeHandoff node = new NodeHandoff(connection, deliveries, loop);
        return new AuthenticatedState(
                node,
                deliveries,
                new InboundPublishHandler(connection, node, granted),
                new SubscriptionHandler(connection, node, granted),
                granted.hooks(),
                granted.permissions(),
                packet.will() == null ? null : packet.will().message().topic());
    }

    /** Whether the client has room for another request, or so many wait for their answers that it must wait too. */
    boolean hasRoomFor(int type) {
        return switch (type) {
            case PacketType.PUBLISH, PacketType.PUBREL -> publishes.hasRoom();
            case PacketType.SUBSCRIBE, PacketType.UNSUBSCRIBE -> subscriptions.hasRoom();
            default -> true;
        };
    }

    /** The right may have been lost since CONNECT. */
    boolean mayPublishWill() {
        return willTopic == null || (!permissions.revoked() && permissions.mayPublish(willTopic));
    }

    /** Whether every request that was taken has had its answer. */
    boolean answered() {
        return publishes.allAnswered() && subscriptions.allAnswered();
    }

    void permissionsChanged() {
        if (permissions.revoked()) {
            throw new Violation(Reason.NOT_AUTHORIZED, "the client's credentials have been withdrawn");
        }
        deliveries.permissionsChanged();
        publishes.permissionsChanged();
    }

    void dropExpired(long nowMillis) {
        OutboundQueue backlog = deliveries.backlog();
        if (backlog != null) {
            backlog.dropExpired(nowMillis);
            deliveries.drain();
        }
    }
}
