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

/** The parts that a connection has once its client is authenticated. Those that many never use are made on first use. */
final class AuthenticatedState {
    private final ClientConnection connection;
    private final NodeHandoff node;
    private final ConnectionHooks hooks;
    private final Login login;
    private final UserQuotas.Share share;
    private final @Nullable String authenticationMethod;
    private final @Nullable String willTopic;
    private final OutboundPublishHandler deliveries;
    private @Nullable InboundPublishHandler publishes;
    private @Nullable SubscriptionHandler subscriptions;
    private @Nullable TokenRenewal renewal;

    AuthenticatedState(
            ClientConnection connection,
            ConnectionLoop loop,
            Connect packet,
            ConnectAttempt attempt,
            Admission.Granted granted) {
        Gatekeeper gatekeeper = connection.services().gatekeeper();
        UserQuotas.Share taken = gatekeeper.takeShare(granted.user(), attempt.clientId());
        if (taken == null) {
            throw new Violation(
                    Reason.QUOTA_EXCEEDED, "the user has too many connections (limits.per-user.connections)");
        }
        this.connection = connection;
        share = taken;
        hooks = granted.hooks();
        login = new Login(gatekeeper, attempt, granted);
        authenticationMethod = packet.authenticationMethod();
        willTopic = packet.will() == null ? null : packet.will().message().topic();
        deliveries = new OutboundPublishHandler(connection, packet, login);
        node = new NodeHandoff(connection, deliveries, loop);
    }

    NodeHandoff node() {
        return node;
    }

    ConnectionHooks hooks() {
        return hooks;
    }

    Login login() {
        return login;
    }

    UserQuotas.Share share() {
        return share;
    }

    OutboundPublishHandler deliveries() {
        return deliveries;
    }

    InboundPublishHandler publishes() {
        if (publishes == null) {
            publishes = new InboundPublishHandler(connection, this);
        }
        return publishes;
    }

    SubscriptionHandler subscriptions() {
        if (subscriptions == null) {
            subscriptions = new SubscriptionHandler(connection, this);
        }
        return subscriptions;
    }

    TokenRenewal renewal() {
        if (renewal == null) {
            renewal = new TokenRenewal(connection, login, authenticationMethod);
        }
        return renewal;
    }

    /** Whether the client has room for another request, or so many wait for their answers that it must wait too. */
    boolean hasRoomFor(int type) {
        return switch (type) {
            case PacketType.PUBLISH, PacketType.PUBREL -> publishes().hasRoom();
            case PacketType.SUBSCRIBE, PacketType.UNSUBSCRIBE -> subscriptions().hasRoom();
            default -> true;
        };
    }

    /** The right may have been lost since CONNECT. */
    boolean mayPublishWill() {
        return willTopic == null || (!login.revoked() && login.mayPublish(willTopic));
    }

    /** Whether every request that was taken has had its answer. */
    boolean answered() {
        return (publishes == null || publishes.allAnswered()) && (subscriptions == null || subscriptions.allAnswered());
    }

    /** Completes once the new rights hold for the will too. */
    CompletionStage<Boolean> permissionsChanged() {
        if (login.revoked()) {
            throw new Violation(Reason.NOT_AUTHORIZED, "the client's credentials have been withdrawn");
        }
        deliveries.permissionsChanged();
        if (publishes != null) {
            publishes.permissionsChanged();
        }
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
