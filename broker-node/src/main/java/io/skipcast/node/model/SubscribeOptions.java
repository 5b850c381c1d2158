package io.skipcast.node.model;

/**
 * One filter of a SUBSCRIBE, with its options. A subscription id of 0 means none.
 *
 * @param query the options that MQTT does not have, as a URL query such as {@code from=10m}; or empty
 */
public record SubscribeOptions(
        Filter filter,
        int qos,
        boolean noLocal,
        boolean retainAsPublished,
        SendRetained sendRetained,
        int subscriptionId,
        String query) {
    /** MQTT 5's Retain Handling, in the order of its values. */
    public enum SendRetained {
        ALWAYS,
        IF_NEW,
        NEVER
    }

    public static SubscribeOptions to(Filter filter, int qos) {
        return new SubscribeOptions(filter, qos, false, false, SendRetained.ALWAYS, 0, "");
    }

    /** Names the messages that it takes. No filter has the character between the two. */
    public String feedName() {
        return query.isEmpty() ? filter.pattern() : filter.pattern() + '\0' + query;
    }
}
