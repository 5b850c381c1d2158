package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.gate.Admission;
import io.skipcast.broker.internal.gate.ConnectionHooks;
import io.skipcast.broker.internal.gate.Permissions;
import io.skipcast.broker.internal.mqtt.Connect;
import io.skipcast.broker.internal.mqtt.PacketType;
import io.skipcast.broker.internal.mqtt.Reason;
import io.skipcast.broker.internal.mqtt.Violation;
import org.jspecify.annotations.Nullable;

/** The parts that a connection has once its client is authenticated. */
record AuthenticatedState(
        NodeHandoff core,
        OutboundPublishHandler deliveries,
        InboundPublishHandler publishes,
        SubscriptionHandler subscriptions,
        ConnectionHooks hooks,
        Permissions permissions,
        @Nullable String willTopic) {

    static AuthenticatedState of(
            ClientConnection connection, ConnectionLoop loop, Connect packet, Admission.Granted granted) {
        OutboundPublishHandler deliveries = new OutboundPublishHandler(connection, packet, granted.permissions());
        NodeHandoff core = new NodeHandoff(connection, deliveries, loop);
        return new AuthenticatedState(
                core,
                deliveries,
                new InboundPublishHandler(connection, core, granted),
                new SubscriptionHandler(connection, core, granted),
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
