package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.gate.Admission;
import io.skipcast.broker.internal.gate.ConnectionHooks;
import io.skipcast.broker.internal.mqtt.Connect;
import io.skipcast.broker.internal.mqtt.PacketType;

/** The parts that a connection has once its client is authenticated. */
record Exchanges(
        CoreLink core, Deliveries deliveries, Publishes publishes, Subscriptions subscriptions, ConnectionHooks hooks) {

    static Exchanges of(Connection connection, ConnectionLoop loop, Connect packet, Admission.Granted granted) {
        Deliveries deliveries = new Deliveries(connection, packet, granted.permissions());
        CoreLink core = new CoreLink(connection, deliveries, loop);
        return new Exchanges(
                core,
                deliveries,
                new Publishes(connection, core, granted),
                new Subscriptions(connection, core, granted),
                granted.hooks());
    }

    /** Whether the client has room for another request, or so many wait for their answers that it must wait too. */
    boolean hasRoomFor(int type) {
        return switch (type) {
            case PacketType.PUBLISH, PacketType.PUBREL -> publishes.hasRoom();
            case PacketType.SUBSCRIBE, PacketType.UNSUBSCRIBE -> subscriptions.hasRoom();
            default -> true;
        };
    }

    void permissionsChanged() {
        deliveries.permissionsChanged();
        publishes.permissionsChanged();
    }

    void dropExpired(long nowMillis) {
        Waiting backlog = deliveries.backlog();
        if (backlog != null) {
            backlog.dropExpired(nowMillis);
            deliveries.drain();
        }
    }
}
