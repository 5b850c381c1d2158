package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.message.Filter;

/** One filter of a SUBSCRIBE, with its options. A subscription id of 0 means none. */
public record Subscribe(
        Filter filter,
        int qos,
        boolean noLocal,
        boolean retainAsPublished,
        SendRetained sendRetained,
        int subscriptionId) {
    /** MQTT 5's Retain Handling, in the order of its values. */
    public enum SendRetained {
        ALWAYS,
        IF_NEW,
        NEVER
    }

    public static Subscribe to(Filter filter, int qos) {
        return new Subscribe(filter, qos, false, false, SendRetained.ALWAYS, 0);
    }
}
