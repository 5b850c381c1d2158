package io.skipcast.broker;

/**
 * A session that a broker owns.
 *
 * @param user the authenticated user, or empty
 * @param address where the client connects from, or empty
 * @param persistent whether the session outlives its connection
 * @param queuedMessages how many messages wait for it, in its backlog and in its connection
 */
public record ClientStatus(
        String clientId,
        String user,
        String address,
        boolean connected,
        boolean persistent,
        int subscriptions,
        int queuedMessages,
        long queuedBytes) {}
