package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.client.ConnectionQueue;

/** A session, as operators see it. The queue is its backlog, with what waits in its connection, and the drops are that connection's. */
public record ClientInfo(
        String clientId,
        String user,
        String address,
        boolean connected,
        boolean persistent,
        int subscriptions,
        int queuedMessages,
        long queuedBytes,
        long droppedMessages) {
    static ClientInfo of(Session session) {
        Backlog backlog = session.backlog;
        ConnectionQueue queue = session.connectionQueue();
        return new ClientInfo(
                session.clientId,
                session.user,
                session.connection == null ? "" : session.connection.request.address(),
                session.client != null,
                session.stored(),
                session.subscriptions.size(),
                (int) Math.min(Integer.MAX_VALUE, queue.messages() + (backlog == null ? 0 : backlog.count())),
                queue.bytes() + (backlog == null ? 0 : backlog.bytes()),
                queue.droppedMessages());
    }
}
