package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.concurrent.RateLimit;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.InterceptResult;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.node.client.PublishWindow;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one client publishes: the checks, the hooks, and the acknowledgements, which leave in the order of arrival. */
final class InboundPublishHandler {
    private static final Logger LOG = LoggerFactory.getLogger(InboundPublishHandler.class);

    private final ClientConnection connection;
    private final NodeHandoff node;
    private final AuthenticatedState client;
    private final ConnectionHooks hooks;
    private final int receiveMaximum;

    private final UserQuotas.Share share;
    private final RateLimit rate;
    private final PublishWindow window;
    private @Nullable String lastAllowedTopic;
    private @Nullable Ack first;
    private @Nullable Ack last;
    private @Nullable Ack nextForNode;
    private @Nullable Map<Integer, Ack> unreleased;

    /** Acknowledgements not yet sent, and releases that the node has not answered. */
    private int unanswered;

    /** A PUBACK or PUBREC that is owed. */
    private static final class Ack {
        final int qos;
        final int packetId;
        Reason reason = Reason.SUCCESS;
        boolean viaNode;
        boolean renews;
        boolean releasing;
        int awaited;

        /** The first publish, if this one repeats it. */
        @Nullable
        Ack original;

        @Nullable
        Ack next;

        Ack(int qos, int packetId) {
            this.qos = qos;
            this.packetId = packetId;
        }
    }

    InboundPublishHandler(ClientConnection connection, AuthenticatedState client) {
        this.connection = connection;
        this.client = client;
        this.share = client.share();
        this.node = client.node();
        this.hooks = client.hooks();
        this.receiveMaximum = connection.services().options().receiveMaximum();
        this.window = new PublishWindow(connection.services().options().windowBytes());
        this.rate = new RateLimit(connection.services().options().publishesPerSecond());
    }

    /**
     * A client that runs ahead is made to wait. MQTT 3 has no Receive Maximum, and MQTT.js ignores it. Where the window
     * needs an answer from the node to open again, this asks for it.
     */
    boolean hasRoom() {
        if (unanswered > receiveMaximum) {
            return false;
        }
        boolean room = window.hasRoom(node.loop().congestionSpell());
        if (window.takeQuestion()) {
            node.reportWhenPublished();
        }
        if (!room) {
            connection.services().stats().add(Count.READS_PAUSED, 1);
        }
        return room;
    }

    void allPublished() {
        window.published();
        connection.resumeLater();
    }

    boolean allAnswered() {
        return unanswered == 0;
    }

    void permissionsChanged() {
        lastAllowedTopic = null;
    }

    void publish(InternalMessage message, int packetId, long uptimeMillis) {
        if (!rate.take(uptimeMillis)) {
            TransportContext services = connection.services();
            services.stats().add(Count.REFUSED_PUBLISH_RATE, 1);
            tooFast("a client may publish " + services.options().publishesPerSecond()
                    + " messages a second (limits.publish-rate)");
            return;
        }
        Ack original = message.qos() == 2 && unreleased != null ? unreleased.get(packetId) : null;
        if (original != null) {
            Ack repeat = new Ack(2, packetId);
            repeat.original = original;
            owe(repeat);
            return;
        }

        if (message.topic().equals(TokenRenewal.TOPIC)) {
            renew(message, packetId);
            return;
        }
        if (!share.takePublish(uptimeMillis)) {
            tooFast("the user publishes too fast (limits.per-user.publish-rate)");
            return;
        }
        if (!allowed(message)) {
            stop(InterceptResult.Stop.NOT_AUTHORIZED, message, packetId);
            return;
        }
        CompletionStage<InterceptResult> verdict = hooks.intercept(message);
        if (verdict == null) {
            pass(message, packetId);
        } else {
            connection.await(verdict, InterceptResult.Stop.FAILED, judged -> apply(judged, message, packetId));
        }
    }

    void published(PublishOutcome outcome) {
        Ack ack = Objects.requireNonNull(nextForNode, "the node answered a publish that it never had");
        Ack following = ack.next;
        while (following != null && !following.viaNode) {
            following = following.next;
        }
        nextForNode = following;
        settle(
                ack,
                switch (outcome) {
                    case ACCEPTED -> Reason.SUCCESS;
                    case STORAGE_FULL, RETAINED_FULL -> Reason.QUOTA_EXCEEDED;
                    case UNAVAILABLE -> Reason.SERVER_UNAVAILABLE;
                });
    }

    void release(int packetId) {
        Ack ack = unreleased == null ? null : unreleased.remove(packetId);

        if (ack != null && !ack.viaNode) {
            connection.sender().ack(PacketType.PUBCOMP, packetId);
        } else {
            unanswered++;
            node.release(packetId);
        }
    }

    void released(int packetId, boolean known) {
        Ack refused = unreleased == null ? null : unreleased.get(packetId);
        if (refused != null && refused.releasing) {
            refused.releasing = false;
            settle(refused, Reason.IMPLEMENTATION_SPECIFIC_ERROR);
            return;
        }
        if (known) {
            connection.sender().ack(PacketType.PUBCOMP, packetId);
        } else {
            connection.refuse(PacketType.PUBCOMP, packetId, Reason.PACKET_IDENTIFIER_NOT_FOUND, "no such message");
        }
        answered();
    }

    /** The token reaches no plugin, subscriber or disk. */
    private void renew(InternalMessage message, int packetId) {
        int qos = message.qos();
        client.renewal().renew(message.payload(), qos > 0 && connection.version() == Version.MQTT_5, reason -> {
            if (qos > 0) {
                Ack ack = new Ack(qos, packetId);
                ack.renews = true;
                ack.reason = reason;
                owe(ack);
            }
        });
    }

    /** What was accepted is acknowledged first, or the client would send the same burst again for ever. */
    private void tooFast(String why) {
        connection.windUp(() -> connection.closer().close(Reason.MESSAGE_RATE_TOO_HIGH, why));
    }

    private boolean allowed(InternalMessage message) {
        String topic = message.topic();
        if (!topic.equals(lastAllowedTopic)) {
            TopicRules.requireWithinLimits(message, connection.services());
            if (TopicRules.reserved(topic, connection.clientId())
                    || !client.login().mayPublish(topic)) {
                return false;
            }
            lastAllowedTopic = topic;
        }
        return true;
    }

    private void apply(InterceptResult verdict, InternalMessage sent, int packetId) {
        if (verdict instanceof InterceptResult.Pass passed) {
            InternalMessage changed = passed.message();
            pass(
                    new InternalMessage(
                            changed.topic(),
                            changed.topicUtf8(),
                            changed.payload(),
                            sent.qos(),
                            changed.retain(),
                            changed.properties(),
                            changed.expiresAtMillis()),
                    packetId);
        } else {
            stop((InterceptResult.Stop) verdict, sent, packetId);
        }
    }

    private void pass(InternalMessage message, int packetId) {
        CompletionStage<?> sunk = hooks.sink(message);
        node.publish(message, packetId);
        window.add(message.weight());
        if (message.qos() == 0) {
            return;
        }
        Ack ack = new Ack(message.qos(), packetId);
        ack.viaNode = true;
        ack.awaited = sunk == null ? 1 : 2;
        if (nextForNode == null) {
            nextForNode = ack;
        }
        owe(ack);
        if (sunk != null) {
            sunk.whenComplete((ignored, failure) -> connection.later(() -> sinkAnswered(ack, failure)));
        }
    }

    private void sinkAnswered(Ack ack, @Nullable Throwable failure) {
        if (failure != null) {
            LOG.debug("A sink refused a message", failure);
            connection.services().stats().add(Count.PUBLISHES_REFUSED, 1);
        }
        if (!(failure instanceof Sink.RefusedException
                || (failure != null && failure.getCause() instanceof Sink.RefusedException))) {
            settle(ack, failure == null ? Reason.SUCCESS : Reason.UNSPECIFIED_ERROR);
        } else if (connection.version() != Version.MQTT_5) {
            settle(ack, Reason.SUCCESS);
        } else if (ack.qos == 1) {
            settle(ack, Reason.IMPLEMENTATION_SPECIFIC_ERROR);
        } else {
            // A refusal frees the packet id, so the node lets go of it first.
            ack.releasing = true;
            node.release(ack.packetId);
        }
    }

    private void stop(InterceptResult.Stop verdict, InternalMessage message, int packetId) {
        int qos = message.qos();
        if (verdict != InterceptResult.Stop.DISCARD) {
            String cause = switch (verdict) {
                case NOT_AUTHORIZED -> "it may not publish on ";
                case FAILED -> "a plugin could not judge its message on ";
                default -> "a plugin rejected its message on ";
            };
            connection.logRefusal("PUBLISH", cause + message.topic());
        }
        Count count =
                verdict == InterceptResult.Stop.NOT_AUTHORIZED ? Count.PUBLISHES_DENIED : Count.PUBLISHES_INTERCEPTED;
        connection.services().stats().add(count, 1);
        if (qos > 0) {
            Ack ack = new Ack(qos, packetId);
            // MQTT 3 cannot refuse, and a client that is cut off instead would only send the message again for ever.
            if (verdict != InterceptResult.Stop.DISCARD && connection.version() == Version.MQTT_5) {
                ack.reason = verdict == InterceptResult.Stop.NOT_AUTHORIZED
                        ? Reason.NOT_AUTHORIZED
                        : Reason.IMPLEMENTATION_SPECIFIC_ERROR;
            } else if (verdict == InterceptResult.Stop.FAILED) {
                // This one may pass the next time, so it must come again.
                ack.reason = Reason.UNSPECIFIED_ERROR;
            }
            owe(ack);
        }
    }

    private void owe(Ack ack) {
        if (ack.original == null && ack.qos == 2) {
            if (unreleased == null) {
                unreleased = new HashMap<>();
            }
            unreleased.put(ack.packetId, ack);
        }
        if (last == null) {
            first = ack;
        } else {
            last.next = ack;
        }
        last = ack;
        unanswered++;
        sendSettled();
    }

    private void settle(Ack ack, Reason reason) {
        if (ack.reason == Reason.SUCCESS) {
            ack.reason = reason;
        }
        ack.awaited--;
        sendSettled();
    }

    private void sendSettled() {
        while (first != null && first.awaited == 0 && !connection.closed()) {
            Ack ack = first;
            first = ack.next;
            ack.next = null;
            if (first == null) {
                last = null;
            }
            send(ack, ack.original == null ? ack.reason : ack.original.reason);
            answered();
        }
    }

    private void send(Ack ack, Reason reason) {
        if (reason != Reason.SUCCESS && unreleased != null) {
            unreleased.remove(ack.packetId, ack);
        }
        int type = ack.qos == 1 ? PacketType.PUBACK : PacketType.PUBREC;
        // The node holds the id of a QoS 2 message that only the sink refused, so that one must come again.
        boolean mustResend = reason == Reason.SERVER_UNAVAILABLE || reason == Reason.UNSPECIFIED_ERROR && ack.qos == 2;
        if (reason == Reason.SUCCESS) {
            connection.sender().ack(type, ack.packetId);
        } else if (mustResend || connection.version() != Version.MQTT_5) {
            connection.closer().close(reason, explanation(reason));
        } else {
            connection.refuse(
                    type, ack.packetId, reason, ack.renews ? "the token was not accepted" : explanation(reason));
        }
    }

    private void answered() {
        if (--unanswered == receiveMaximum) {
            connection.resumeLater();
        }
    }

    private static String explanation(Reason reason) {
        return switch (reason) {
            case NOT_AUTHORIZED -> "the client may not publish to this topic";
            case QUOTA_EXCEEDED -> "the broker's storage, or the user's share of it, is full";
            case SERVER_UNAVAILABLE -> "the broker is not in a working cluster";
            case UNSPECIFIED_ERROR -> "the message could not be passed on";
            default -> "a plugin rejected the message";
        };
    }
}
