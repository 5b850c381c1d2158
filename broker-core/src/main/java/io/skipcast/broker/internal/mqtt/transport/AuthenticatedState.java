package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.gate.Login;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The parts that a connection has once its client is authenticated. */
record AuthenticatedState(
        NodeHandoff node,
        OutboundPublishHandler deliveries,
        InboundPublishHandler publishes,
        SubscriptionHandler subscriptions,
        ConnectionHooks hooks,
        Login login,
        TokenRenewal renewal,
        UserQuotas.Share share,
        @Nullable String willTopic) {

    static AuthenticatedState of(
            ClientConnection connection,
            ConnectionLoop loop,
            Connect packet,
            ConnectAttempt attempt,
            Admission.Granted first) {
        Gatekeeper gatekeeper = connection.services().gatekeeper();
        UserQuotas.Share share = gatekeeper.takeShare(first.user(), attempt.clientId());
        if (share == null) {
            throw new Violation(
                    Reason.QUOTA_EXCEEDED, "the user has too many connections (limits.per-user.connections)");
        }
        Login login = new Login(gatekeeper, attempt, first);
        TokenRenewal renewal = new TokenRenewal(connection, login, packet.authenticationMethod());
        Admission.Granted granted = new Admission.Granted(first.user(), first.endsAtMillis(), login, first.hooks());
        OutboundPublishHandler deliveries = new OutboundPublishHandler(connection, packet, granted.permissions());
        NodeHandoff node = new NodeHandoff(connection, deliveries, loop);
        return new AuthenticatedState(
                node,
                deliveries,
                new InboundPublishHandler(connection, node, granted, renewal, share),
                new SubscriptionHandler(connection, node, granted),
                granted.hooks(),
                login,
                renewal,
                share,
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
        return willTopic == null || (!login.revoked() && login.mayPublish(willTopic));
    }

    /** Whether every request that was taken has had its answer. */
    boolean answered() {
        return publishes.allAnswered() && subscriptions.allAnswered();
    }

    /** Completes once the new rights hold for the will too. */
    CompletionStage<Boolean> permissionsChanged() {
        if (login.revoked()) {
            throw new Violation(Reason.NOT_AUTHORIZED, "the client's credentials have been withdrawn");
        }
        deliveries.permissionsChanged();
        publishes.permissionsChanged();
        return node.allowWill(mayPublishWill());
    }

    void dropExpired(long nowMillis) {
        OutboundQueue backlog = deliveries.backlog();
        if (backlog != null) {
            backlog.dropExpired(nowMillis);
            deliveries.drain();
        }
    }
}
