package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;

/** A session, as operators see it. The queue is the backlog of a stored session; a connection keeps any other's itself. */
public record ClientInfo(
        String clientId,
        String user,
        String address,
        boolean connected,
        boolean persistent,
        int subscriptions,
        int queuedMessages,
        long queuedBytes) {
    static ClientInfo of(Session session) {
        Backlog backlog = session.backlog;
        return new ClientInfo(
                session.clientId,
                session.user,
                session.connection == null ? "" : session.connection.request.address(),
                session.client != null,
                session.stored(),
                session.subscriptions.size(),
                backlog == null ? 0 : (int) Math.min(Integer.MAX_VALUE, backlog.count()),
                backlog == null ? 0 : backlog.bytes());
    }
}
