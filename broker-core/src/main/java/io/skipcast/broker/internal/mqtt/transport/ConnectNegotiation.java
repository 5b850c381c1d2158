package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.Topics;
import io.skipcast.node.stats.Denial;
import java.net.InetSocketAddress;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The terms of one connection: what its CONNECT asked for, within what the broker allows. */
final class ConnectNegotiation {
    /** The user property by which a client asks to be placed. */
    private static final String PLACEMENT = "skipcast-placement";

    /** With this as well, it is let in wherever it belongs. */
    private static final UserProperty STAY = new UserProperty("skipcast-stay", "1");

    private final Connect packet;
    private final TransportContext services;
    private final String clientId;

    /** Throws a {@link Violation} if the broker cannot take this CONNECT from anyone. */
    ConnectNegotiation(Connect packet, TransportContext services, String assignedIdPrefix) {
        this.packet = packet;
        this.services = services;
        String method = packet.authenticationMethod();
        if (method != null && !TokenRenewal.isMethod(method)) {
            throw new Violation(Reason.BAD_AUTHENTICATION_METHOD, "the authentication method must be jwt or token");
        }
        boolean mayAssign =
                packet.version() == Version.MQTT_5 || packet.version() == Version.MQTT_3_1_1 && packet.cleanStart();
        if (assignsId() && !mayAssign) {
            throw new Violation(Reason.CLIENT_IDENTIFIER_NOT_VALID, "this session needs a client id");
        }
        if (packet.will() != null) {
            TopicRules.requireWithinLimits(packet.will().message(), services);
        }
        this.clientId = assignsId() ? assignedIdPrefix + UUID.randomUUID() : packet.clientId();
    }

    static String describe(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    Connect packet() {
        return packet;
    }

    String clientId() {
        return clientId;
    }

    /** MQTT 3 cannot be told of another keep-alive, so it keeps its own. */
    int keepAliveSeconds() {
        int asked = packet.keepAliveSeconds();
        int limit = services.options().maxKeepAliveSeconds();
        return packet.version() == Version.MQTT_5 && limit > 0 && (asked == 0 || asked > limit) ? limit : asked;
    }

    long expirySeconds() {
        return Math.min(packet.sessionExpirySeconds(), services.options().maxSessionExpirySeconds());
    }

    ConnectAttempt credentials(ClientSocket socket) {
        return new ConnectAttempt(
                clientId,
                packet.user(),
                packet.password(),
                socket.certificate(),
                socket.address(),
                packet.version().level(),
                packet.will() == null ? null : packet.will().message());
    }

    /** Throws a {@link Violation} unless the client was let in, and may publish its will. */
    Admission.Granted require(Admission admission) {
        if (!(admission instanceof Admission.Granted granted)) {
            throw deny((Admission.Refused) admission);
        }
        if (granted.permissions().revoked()) {
            // It happened during the check, before there was a connection to tell.
            throw deny(new Admission.Refused(Denial.WRONG_PASSWORD, "its credentials were withdrawn during the check"));
        }
        if (!assignsId() && !services.gatekeeper().mayUseClientId(granted.user(), clientId)) {
            throw deny(new Admission.Refused(Denial.CLIENT_ID, "the client id is not its user's (auth.client-ids)"));
        }
        String topic = packet.will() == null ? null : packet.will().message().topic();
        // A bridge cannot know that its notices are unwanted, and would never get in. Its will is dropped instead.
        if (topic != null
                && !TopicRules.isBridgeState(topic, clientId)
                && (TopicRules.reserved(topic, clientId)
                        || !granted.permissions().mayPublish(topic))) {
            throw deny(new Admission.Refused(Denial.WILL_TOPIC, "it may not publish its will on " + topic));
        }
        return granted;
    }

    private Violation deny(Admission.Refused refusal) {
        services.stats().add(refusal.denial());
        Violation notAuthorized = new Violation(Reason.NOT_AUTHORIZED, "the client may not connect", refusal.cause());
        Violation badCredentials =
                new Violation(Reason.BAD_USER_NAME_OR_PASSWORD, "bad user name or password", refusal.cause());
        return switch (refusal.denial()) {
            case UNAVAILABLE, PLUGIN_FAILED ->
                new Violation(Reason.SERVER_UNAVAILABLE, refusal.whyNotNow(), refusal.cause());
            case WILL_TOPIC ->
                new Violation(Reason.NOT_AUTHORIZED, "the client may not publish to its will's topic", refusal.cause());
            case CLIENT_ID ->
                new Violation(
                        Reason.CLIENT_IDENTIFIER_NOT_VALID,
                        "the client id must start with the user's name and a slash",
                        refusal.cause());
            case NO_CREDENTIALS, NAME_TAKEN, SESSION_OWNER -> notAuthorized;
            case PLUGIN_DENIED -> packet.user() == null ? notAuthorized : badCredentials;
            case UNKNOWN_USER, WRONG_PASSWORD, BAD_TOKEN, BAD_CERTIFICATE -> badCredentials;
        };
    }

    ConnectRequest request(String user, ClientSocket socket) {
        String placementTopic = packet.userProperties().stream()
                .filter(property -> socket.advertised() && property.name().equals(PLACEMENT))
                .map(UserProperty::value)
                .filter(topic -> Topics.nameProblem(topic) == null)
                .filter(topic -> TopicRules.withinLimits(topic, topic.getBytes(UTF_8).length, services))
                .findFirst()
                .orElse("");
        return new ConnectRequest(
                clientId,
                assignsId(),
                user,
                packet.cleanStart(),
                expirySeconds(),
                packet.receiveMaximum(),
                packet.will(),
                placementTopic,
                packet.userProperties().contains(STAY),
                socket instanceof WebSocketClientSocket,
                describe(socket.address()));
    }

    Properties connackProperties() {
        TransportOptions options = services.options();
        return new Properties()
                // Paho Java reads this as a signed number, and would never publish if it were any higher.
                .add(Property.RECEIVE_MAXIMUM, Math.min(options.receiveMaximum(), Short.MAX_VALUE))
                .add(Property.MAXIMUM_PACKET_SIZE, options.maxPacketBytes())
                .add(Property.TOPIC_ALIAS_MAXIMUM, options.topicAliasMaximum())
                .add(Property.AUTHENTICATION_METHOD, packet.authenticationMethod())
                .add(Property.ASSIGNED_CLIENT_ID, assignsId() ? clientId : null)
                .add(Property.SERVER_KEEP_ALIVE, ifChanged(keepAliveSeconds(), packet.keepAliveSeconds()))
                .add(Property.SESSION_EXPIRY, ifChanged(expirySeconds(), packet.sessionExpirySeconds()));
    }

    private boolean assignsId() {
        return packet.clientId().isEmpty();
    }

    private static @Nullable Long ifChanged(long granted, long asked) {
        return granted == asked ? null : granted;
    }
}
