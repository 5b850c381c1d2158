package io.skipcast.node.session;

/** A session, as operators see it. The queue is that of a stored session; a connection keeps any other's itself. */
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
        StoredQueue queue = session.queue;
        return new ClientInfo(
                session.clientId,
                session.user,
                session.attachment == null ? "" : session.attachment.login.address(),
                session.client != null,
                session.stored(),
                session.subscriptions.size(),
                queue == null ? 0 : queue.size(),
                queue == null ? 0 : queue.bytes());
    }
}
