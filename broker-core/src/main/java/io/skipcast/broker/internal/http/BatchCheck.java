package io.skipcast.broker.internal.http;

import io.netty.util.AttributeKey;
import io.skipcast.broker.internal.concurrent.RateLimit;
import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.skipcast.broker.internal.mqtt.transport.ConnectionLoop;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.mqtt.transport.TopicRules;
import io.skipcast.broker.internal.mqtt.transport.TransportContext;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.InterceptResult;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.stats.Count;
import io.vertx.core.http.HttpConnection;
import org.jspecify.annotations.Nullable;

/** What each message of a request must pass before any is published. A refusal is counted, and thrown as an {@link HttpRefusal}. */
record BatchCheck(TransportContext services, Admission.Granted login, UserQuotas.Share share, RateLimit socketRate) {
    private static final AttributeKey<RateLimit> RATE = AttributeKey.valueOf(BatchCheck.class, "rate");

    /** {@code limits.publish-rate} is each connection's, across its requests. */
    static BatchCheck of(
            TransportContext services, Admission.Granted login, UserQuotas.Share share, HttpConnection connection) {
        var rate = VertxInternals.channel(connection).attr(RATE);
        rate.setIfAbsent(new RateLimit(services.options().publishesPerSecond()));
        return new BatchCheck(services, login, share, rate.get());
    }

    void require(InternalMessage message, String clientId) {
        String topic = message.topic();
        String problem = Topics.nameProblem(topic);
        if (problem != null) {
            throw HttpRefusal.badRequest(problem);
        }
        if (!TopicRules.withinLimits(topic, message.topicUtf8().length, services)) {
            throw HttpRefusal.badRequest("the topic is over limits.topic-length or limits.topic-levels");
        }
        if (message.topicUtf8().length + message.properties().length + message.payload().length
                > services.options().maxPacketBytes()) {
            throw tooLarge(services);
        }
        if (TopicRules.reserved(topic, clientId) || !login.permissions().mayPublish(topic)) {
            throw denied(message);
        }
    }

    /** A batch that is refused takes nothing from either rate. */
    void takeRate(int messages) {
        requireWithin(messages, services.options().publishesPerSecond(), "limits.publish-rate");
        requireWithin(messages, share.publishesPerSecond(), "limits.per-user.publish-rate");
        long uptimeMillis = ConnectionLoop.uptimeMillis();
        if (!socketRate.allows(messages, uptimeMillis)) {
            services.stats().add(Count.REFUSED_PUBLISH_RATE, 1);
            throw new HttpRefusal(HttpRefusal.OVER_QUOTA, "the client publishes too fast (limits.publish-rate)");
        }
        if (!share.takePublishes(messages, uptimeMillis)) {
            throw new HttpRefusal(HttpRefusal.OVER_QUOTA, "the user publishes too fast (limits.per-user.publish-rate)");
        }
        socketRate.take(messages, uptimeMillis);
    }

    /** What the plugins made of a message, or null if they discarded it. */
    @Nullable
    InternalMessage apply(InterceptResult verdict, InternalMessage sent) {
        if (verdict instanceof InterceptResult.Pass passed) {
            return passed.message();
        }
        if (verdict == InterceptResult.Stop.NOT_AUTHORIZED) {
            throw denied(sent);
        }
        services.stats().add(Count.PUBLISHES_INTERCEPTED, 1);
        if (verdict == InterceptResult.Stop.FAILED) {
            throw new HttpRefusal(HttpRefusal.UNAVAILABLE, "a plugin could not judge the message on " + sent.topic());
        }
        if (verdict == InterceptResult.Stop.REJECTED) {
            throw new HttpRefusal(HttpRefusal.FORBIDDEN, "a plugin rejected the message on " + sent.topic());
        }
        return null;
    }

    static HttpRefusal tooLarge(TransportContext services) {
        services.stats().add(Count.REFUSED_PACKET_SIZE, 1);
        return new HttpRefusal(
                HttpRefusal.TOO_LARGE,
                "a body, and a message with its topic, may have "
                        + services.options().maxPacketBytes() + " bytes (limits.max-packet)");
    }

    private static void requireWithin(int messages, int perSecond, String setting) {
        if (messages > perSecond) {
            throw new HttpRefusal(
                    HttpRefusal.TOO_LARGE, "a batch may have " + perSecond + " messages (" + setting + ")");
        }
    }

    private HttpRefusal denied(InternalMessage message) {
        services.stats().add(Count.PUBLISHES_DENIED, 1);
        return new HttpRefusal(HttpRefusal.FORBIDDEN, "the client may not publish on " + message.topic());
    }
}
