package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import java.util.LinkedHashSet;
import java.util.Set;

/** Joins connections to their sessions, and parts them again. */
final class SessionBinder {
    private final Parts parts;
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final Wills wills;
    private final Relocation relocation;
    private final int maxInFlight;
    private final Set<SessionConnection> connections = new LinkedHashSet<>();

    SessionBinder(
            Parts parts,
            SessionTable table,
            SubscriptionIndex index,
            Wills wills,
            Relocation relocation,
            int maxInFlight) {
        this.relocation = relocation;
        this.parts = parts;
        this.table = table;
        this.index = index;
        this.wills = wills;
        this.maxInFlight = maxInFlight;
    }

    /** Every connection that has not ended, those that wait for CONNACK included, oldest first. */
    Set<SessionConnection> connections() {
        return connections;
    }

    /** Sends CONNACK once what it promises is stored. {@code deleted} says that an old stored session was ended for it. */
    void attach(SessionConnection attachment, Session session, boolean resumed, boolean deleted) {
        ConnectRequest login = attachment.login;
        attachment.session = session;
        session.attachment = attachment;
        session.expirySeconds = login.expirySeconds();
        table.cameOnline(session);
        if (login.will() != null) {
            attachment.will = wills.arm(login, login.will());
        }
        if (!session.stored() && !deleted && login.will() == null) {
            parts.serving().then(() -> accept(attachment, session, false));
            return;
        }
        parts.serving().afterSync(stored -> {
            // A client that comes back to empty its queue must not be turned away, and its session ended.
            if (stored || resumed) {
                accept(attachment, session, resumed);
            } else {
                dismiss(attachment, DisconnectReason.STORAGE_FULL, false, 0);
            }
        });
    }

    void dismiss(SessionConnection attachment, DisconnectReason reason) {
        dismiss(attachment, reason, true, attachment.login.expirySeconds());
    }

    /** Ends the connection that a session has, if it has one. The session may end with it. */
    void takeOver(Session session, boolean cleanStart) {
        if (session.attachment != null) {
            dismiss(session.attachment, DisconnectReason.TAKEN_OVER);
        }
        wills.clientReturned(session.clientId, session.user, cleanStart);
    }

    void afterWillOf(String clientId, Runnable action) {
        wills.afterWillOf(clientId, action);
    }

    void detach(SessionConnection attachment, boolean publishWill, long expirySeconds) {
        if (attachment.ended()) {
            return;
        }
        attachment.end();
        connections.remove(attachment);
        Session session = attachment.session;
        if (session == null) {
            return;
        }
        if (attachment.will != null && publishWill && session.client != null) {
            wills.trigger(attachment.will, expirySeconds);
        } else if (attachment.will != null) {
            wills.withdraw(attachment.will);
        }
        session.attachment = null;
        session.client = null;
        relocation.disconnected(session);
        if (session.queue == null || expirySeconds == 0) {
            table.end(session);
            return;
        }
        session.queue.disconnect();
        session.expirySeconds = expirySeconds;
        index.presenceChanged(session);
        table.wentOffline(session, parts.clock().epochMillis());
    }

    private void dismiss(
            SessionConnection attachment, DisconnectReason reason, boolean publishWill, long expirySeconds) {
        if (!attachment.ended()) {
            detach(attachment, publishWill, expirySeconds);
            attachment.client.dismiss(reason);
        }
    }

    private void accept(SessionConnection attachment, Session session, boolean resumed) {
        if (attachment.ended()) {
            return;
        }
        session.client = attachment.client;
        index.presenceChanged(session);
        relocation.connected(session);
        attachment.client.accepted(resumed, session.stored());
        if (session.queue != null) {
            session.queue.connect(attachment.client, Math.min(maxInFlight, attachment.login.receiveMaximum()));
        }
    }
}
