package io.skipcast.placement;

/**
 * The clients on one broker that are placed by one topic.
 *
 * @param pinned how many of the {@code subscribers} cannot be moved
 */
public record TopicLoad(String topic, int subscribers, int pinned) {
    public TopicLoad {
        if (pinned < 0 || pinned > subscribers) {
            throw new IllegalArgumentException(
                    pinned + " of the " + subscribers + " subscribers of '" + topic + "' cannot be pinned");
        }
    }
}
