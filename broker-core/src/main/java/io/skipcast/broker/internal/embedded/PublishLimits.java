package io.skipcast.broker.internal.embedded;

import io.skipcast.node.model.InternalMessage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The limits of in-process publishes.
 *
 * @param patience how long a publish waits for room in the buffer, and then for its turn
 */
public record PublishLimits(long bufferBytes, Duration patience, int messageBytes, int topicBytes, int topicLevels) {
    public boolean allow(InternalMessage message) {
        return brokenBy(message) == null;
    }

    /** The limit that the message breaks, or null. */
    @Nullable
    String brokenBy(InternalMessage message) {
        byte[] topic = message.topicUtf8();
        long bytes = (long) topic.length + message.properties().length + message.payload().length;
        if (bytes > messageBytes) {
            return "the message has " + bytes + " bytes, and limits.max-packet is " + messageBytes;
        }
        if (topic.length > topicBytes) {
            return "the topic has " + topic.length + " bytes, and limits.topic-length is " + topicBytes;
        }
        // A topic has at most one level more than it has bytes, so a short one needs no counting.
        if (topic.length < topicLevels) {
            return null;
        }
        int levels = 1;
        for (byte character : topic) {
            levels += character == '/' ? 1 : 0;
        }
        return levels > topicLevels
                ? "the topic has " + levels + " levels, and limits.topic-levels is " + topicLevels
                : null;
    }
}
