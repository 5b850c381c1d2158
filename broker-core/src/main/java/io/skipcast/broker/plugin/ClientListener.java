package io.skipcast.broker.plugin;

import io.skipcast.broker.Plugin;
import io.skipcast.broker.Qos;

/**
 * Hears what this broker's network clients do. Calls come one at a time, in order, off the event loops, and may block.
 * Events that would overflow the listener's queue are dropped and counted.
 */
public interface ClientListener extends Plugin {
    default void connected(Identity client) {}

    default void disconnected(Identity client) {}

    default void subscribed(Identity client, String filter, Qos qos) {}

    default void unsubscribed(Identity client, String filter) {}
}
