package io.skipcast.client;

/**
 * Hears what happens to a client. Calls come one at a time, in order with the client's messages. A broker is given as
 * {@code host:port}, or as its URL over WebSocket.
 */
public interface ClientListener {
    /** The client has connected, for the first time or after {@link #onDisconnected}. */
    default void onConnected(String broker) {}

    /** The cluster has moved the client to another broker. The application need do nothing. */
    default void onMoved(String broker) {}

    /** The connection broke, or an attempt to get it back failed. The client keeps trying. */
    default void onDisconnected(ClientException cause) {}

    /**
     * The cluster no longer had the session, so messages may have been missed, and unfinished publishes may arrive twice.
     * The subscriptions are active again: now is the time to fetch whatever state the messages keep current.
     */
    default void onSessionLost() {}

    /**
     * A subscription with a cursor has missed messages for good, as when Kafka has deleted them. It is active again:
     * this is the time to fetch whatever state the messages keep current. Where the broker does not say which subscription
     * met the gap, each one with a cursor is told.
     */
    default void onGap(String filter, String reason) {}

    /** No new token could be had, or the broker refused it. The old one holds until it expires, and the client tries again. */
    default void onRenewalFailed(ClientException cause) {}

    /** The broker refused to renew this subscription, after a lost session or to resume it from its cursor. It is closed. */
    default void onSubscriptionLost(String filter, ClientException cause) {}

    /**
     * A handler threw. At QoS 1 and 2, and with a cursor, it is called again after a pause, and later messages wait, until
     * it returns or the application calls {@link Message#giveUp}.
     *
     * @param failures how often it has failed on this message, from 1
     */
    default void onHandlerFailed(Message message, Throwable cause, int failures) {}

    /**
     * No open subscription matches this message. It belongs to a closed one, or to an earlier run of the session and has
     * waited a few seconds for a handler. If you override this, the message is acknowledged when you return. Otherwise one
     * of an earlier run is kept until a subscription claims it, or {@link SkipcastClient#unsubscribe} drops its filter.
     */
    default void onUnclaimed(Message message) {
        message.receipt().keep();
    }
}
