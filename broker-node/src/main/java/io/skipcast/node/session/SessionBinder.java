package io.skipcast.node.session;

import io.skipcast.node.backlog.BacklogSender;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.storage.Storage;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Joins connections to their sessions, and parts them again. */
final class SessionBinder {
    /**
     * How a CONNECT came by its session.
     *
     * @param endedStored whether a stored session was ended here to make way for it
     */
    record Admitted(Session session, long epoch, boolean resumed, boolean endedStored, List<Cursor.Remnant> remnants) {}

    private final LeaseGate lease;
    private final Storage storage;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final Wills wills;
    private final Presence presence;
    private final Relocation relocation;
    private final TakeoverLog takeovers;
    private final int maxInFlight;
    private final Set<SessionConnection> connections = new LinkedHashSet<>();

    SessionBinder(
            LeaseGate lease,
            Storage storage,
            Backlogs backlogs,
            SessionTable table,
            SubscriptionIndex index,
            Wills wills,
            Presence presence,
            Relocation relocation,
            TakeoverLog takeovers,
            int maxInFlight) {
        this.lease = lease;
        this.storage = storage;
        this.backlogs = backlogs;
        this.table = table;
        this.index = index;
        this.wills = wills;
        this.presence = presence;
        this.relocation = relocation;
        this.takeovers = takeovers;
        this.maxInFlight = maxInFlight;
    }

    /** Every connection that has not ended, those that wait for CONNACK included, oldest first. */
    Set<SessionConnection> connections() {
        return connections;
    }

    /** Sends CONNACK once what it promises is stored, and then runs {@code answered}. */
    void attach(SessionConnection connection, Admitted admitted, Runnable answered) {
        ConnectRequest request = connection.request;
        Session session = admitted.session;
        connection.session = session;
        session.connection = connection;
        table.cameOnline(session, admitted.epoch, request.expirySeconds(), !admitted.remnants.isEmpty());
        if (request.will() != null) {
            connection.will = wills.arm(request, request.will());
            wills.allow(connection.will, connection.willAllowed);
        }
        presence.prepare(connection);
        Runnable accept = () -> lease.then(() -> {
            accept(connection, admitted);
            answered.run();
        });
        if (session.stored() || admitted.endedStored || request.will() != null) {
            // On a failing disk, a client that comes back to read its backlog must not be turned away, and its session
            // ended.
            storage.whenStored(
                    accept,
                    admitted.resumed
                            ? accept
                            : () -> {
                                refuse(connection, DisconnectReason.STORAGE_FULL, 0);
                                answered.run();
                            });
        } else if (connection.lastEvent != null) {
            storage.whenStored(accept, accept);
        } else {
            accept.run();
        }
    }

    void allowWill(SessionConnection connection, boolean allowed, Runnable stored) {
        connection.willAllowed = allowed;
        if (connection.will != null) {
            wills.allow(connection.will, allowed);
        }
        storage.whenStored(stored, stored);
    }

    void dismiss(SessionConnection connection, DisconnectReason reason) {
        dismiss(connection, reason, true, connection.request.expirySeconds());
    }

    /** Turns away a client that has had no CONNACK. If it has been given a session, that lasts for {@code expirySeconds}. */
    void refuse(SessionConnection connection, DisconnectReason reason, long expirySeconds) {
        dismiss(connection, reason, false, expirySeconds);
    }

    /** Ends the connection that a session has, if it has one. The session may end with it. */
    void takeOver(Session session, boolean cleanStart) {
        if (session.connection != null) {
            takeovers.takenOver(session.connection.request);
            dismiss(session.connection, DisconnectReason.TAKEN_OVER);
        }
        wills.clientReturned(session.clientId, session.user, cleanStart);
    }

    void detach(SessionConnection connection, boolean publishWill, long expirySeconds, String reason) {
        if (connection.ended()) {
            return;
        }
        connection.end();
        connections.remove(connection);
        Session session = connection.session;
        if (session == null) {
            return;
        }
        if (connection.will != null && publishWill && connection.willAllowed && session.client != null) {
            wills.trigger(connection.will, expirySeconds);
        } else if (connection.will != null) {
            wills.withdraw(connection.will);
        }
        presence.ended(connection, session.client != null, reason);
        session.connection = null;
        session.client = null;
        relocation.disconnected(session);
        BacklogSender sender = session.sender();
        if (sender != null) {
            sender.close();
        }
        if (!session.stored() || expirySeconds == 0) {
            table.end(session);
        } else {
            index.presenceChanged(session);
            table.wentOffline(session, expirySeconds);
        }
    }

    private void dismiss(
            SessionConnection connection, DisconnectReason reason, boolean publishWill, long expirySeconds) {
        if (!connection.ended()) {
            detach(connection, publishWill, expirySeconds, Presence.reasonFor(reason));
            connection.client.dismiss(reason);
        }
    }

    private void accept(SessionConnection connection, Admitted admitted) {
        if (connection.ended()) {
            return;
        }
        Session session = admitted.session;
        session.client = connection.client;
        index.presenceChanged(session);
        relocation.connected(session);
        presence.connected(connection);
        connection.client.accepted(admitted.resumed, session.stored());
        if (session.backlog != null) {
            backlogs.connect(
                    session.backlog,
                    admitted.remnants,
                    connection.client,
                    Math.min(maxInFlight, connection.request.receiveMaximum()),
                    connection::whenDrained,
                    connection::pacer);
            connection.resumeRetained();
        }
    }
}
