package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.stats.Count;

/** What the broker asks of clients' topics, beyond what MQTT does. */
public final class TopicRules {
    private TopicRules() {}

    /** Whether this client may not publish there, whatever its rights. */
    public static boolean reserved(String topic, String clientId) {
        return (under("$SYS", topic) && !isBridgeState(topic, clientId))
                || under("$skipcast", topic)
                || under("$share", topic)
                || under("$with", topic);
    }

    /** Whether it is where a Mosquitto bridge with this client id tells the hub that it is up or down. */
    static boolean isBridgeState(String topic, String clientId) {
        return topic.equals("$SYS/broker/connection/" + clientId + "/state");
    }

    /** Whether a topic or filter is within the limits of length and depth. One that is not is counted. */
    public static boolean withinLimits(String topic, int utf8Bytes, TransportContext services) {
        int levels = 1;
        for (int slash = topic.indexOf('/'); slash >= 0; slash = topic.indexOf('/', slash + 1)) {
            levels++;
        }
        if (utf8Bytes > services.options().maxTopicBytes()
                || levels > services.options().maxTopicLevels()) {
            services.stats().add(Count.REFUSED_TOPIC_SIZE, 1);
            return false;
        }
        return true;
    }

    static void requireWithinLimits(InternalMessage message, TransportContext services) {
        if (!withinLimits(message.topic(), message.topicUtf8().length, services)) {
            TransportOptions options = services.options();
            throw new Violation(
                    Reason.TOPIC_NAME_INVALID,
                    "a topic may have " + options.maxTopicBytes() + " bytes and " + options.maxTopicLevels()
                            + " levels (limits.topic-length, limits.topic-levels)");
        }
    }

    private static boolean under(String root, String topic) {
        return topic.startsWith(root) && Topics.levelEnd(topic, 0) == root.length();
    }
}
