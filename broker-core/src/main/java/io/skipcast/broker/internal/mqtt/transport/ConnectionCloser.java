package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import java.util.EnumSet;
import java.util.Set;

/** Ends a connection from the broker's side, and tells the client why as far as its protocol allows. */
final class ConnectionCloser {
    /** The ends of an open connection that are no fault of its client's, or that every mobile client meets. */
    private static final Set<Reason> ROUTINE = EnumSet.of(
            Reason.SESSION_TAKEN_OVER,
            Reason.KEEP_ALIVE_TIMEOUT,
            Reason.MAXIMUM_CONNECT_TIME,
            Reason.SERVER_SHUTTING_DOWN,
            Reason.SERVER_UNAVAILABLE);

    private final ClientConnection connection;
    private final ClientSocket socket;

    /** Sending the last packet can itself be a cause to close. */
    private boolean begun;

    ConnectionCloser(ClientConnection connection, ClientSocket socket) {
        this.connection = connection;
        this.socket = socket;
    }

    void dismissed(DisconnectReason reason) {
        switch (reason) {
            case TAKEN_OVER -> close(Reason.SESSION_TAKEN_OVER, "another connection took the client id");
            case NOT_OWNER -> {
                connection.services().stats().add(Denial.SESSION_OWNER);
                close(Reason.NOT_AUTHORIZED, "the client id belongs to another user");
            }
            case QUEUE_FULL -> closeAsSlow("too many messages wait for the client");
            case STORAGE_FULL ->
                close(Reason.QUOTA_EXCEEDED, "the session cannot be stored: " + PublishOutcome.WHY_STORAGE_FULL);
            case SESSIONS_FULL ->
                close(
                        Reason.QUOTA_EXCEEDED,
                        "the broker has no room for another session (limits.session-memory, or the user's share of it)");
            case WILLS_FULL ->
                close(
                        Reason.QUOTA_EXCEEDED,
                        "the broker has no room for another will (limits.wills, limits.per-user.stored)");
            case PROTOCOL_ERROR ->
                failed(Violation.protocolError("an acknowledgement is of the wrong kind for its packet id"));
            case UNAVAILABLE -> close(Reason.SERVER_UNAVAILABLE, "the broker is not in a working cluster");
            case TIMED_OUT ->
                close(
                        Reason.SERVER_UNAVAILABLE,
                        "another broker or the disk did not answer in time (limits.connack-timeout)");
            case SHUTTING_DOWN -> close(Reason.SERVER_SHUTTING_DOWN, "the broker is shutting down");
            case ADMINISTRATIVE -> close(Reason.ADMINISTRATIVE_ACTION, "an operator ended the connection");
        }
    }

    void failed(Throwable failure) {
        if (failure instanceof Violation violation) {
            if (violation.reason().breaksProtocol()) {
                connection.services().stats().add(Count.MALFORMED_PACKETS, 1);
            }
            close(violation.reason(), String.valueOf(violation.getMessage()), violation.detail());
        } else {
            connection.reportFailure(failure);
            close(Reason.UNSPECIFIED_ERROR, "an error in the broker");
        }
    }

    void closeAsSlow(String why) {
        if (isDue()) {
            connection.services().stats().add(Count.SLOW_CLIENTS_DISCONNECTED, 1);
            close(Reason.QUOTA_EXCEEDED, why);
        }
    }

    void close(Reason reason, String why) {
        close(reason, why, why);
    }

    private void close(Reason reason, String why, String detail) {
        if (isDue()) {
            if (!connection.isOpen()) {
                connection.logRefusal(connection.stream() == null ? "CONNECT" : "stream", detail);
            } else if (!ROUTINE.contains(reason)) {
                connection.logRefusal("connection", detail);
            }
            socket.closingFor(reason);
            // A client that is still sending should get to read the reason. One that does not read is not waited for.
            if (connection.isOpen() && connection.version() == Version.MQTT_5 && socket.writable()) {
                socket.lingerOnClose();
            }
            ClientStream stream = connection.stream();
            if (stream == null) {
                say(reason, connection.sender().explain(why));
            } else {
                begun = true;
                stream.sayEnd(reason, why);
            }
            connection.end(false, true, why);
        }
    }

    void sendAway(String address) {
        if (isDue()) {
            socket.lingerOnClose();
            say(Reason.USE_ANOTHER_SERVER, new Properties().add(Property.SERVER_REFERENCE, address));
            connection.end(true, false, "it was sent to " + address);
        }
    }

    private boolean isDue() {
        return !begun && !connection.closed();
    }

    private void say(Reason reason, Properties properties) {
        begun = true;
        Version version = connection.version();
        if (connection.isOpen()) {
            connection.sender().control(out -> PacketEncoder.disconnect(out, version, reason, properties));
        } else if (connection.connectSeen()) {
            connection.sender().control(out -> PacketEncoder.connack(out, version, reason, false, properties));
        }
    }
}
