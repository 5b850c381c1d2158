package io.skipcast.node.session;

import io.skipcast.node.client.MovableClient;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.model.Will;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says when network clients come and go, while anyone listens. Each connection's "disconnected" is stored beforehand as
 * a will. So it survives its broker, and goes out before the same client's next "connected" on any broker.
 */
final class Presence {
    /** A longer client id might not fit into a topic once it is encoded. */
    private static final int MAX_CLIENT_ID_CHARS = 4096;

    private static final int UPDATES_PER_TICK = 2_000;

    private final @Nullable PresenceFormat format;
    private final PresenceInterest interest;
    private final Wills wills;
    /** The connections from before the first listener came, or the last one went. */
    private final Deque<SessionConnection> outdated = new ArrayDeque<>();

    private boolean wasWanted;

    Presence(@Nullable PresenceFormat format, PresenceInterest interest, Wills wills) {
        this.format = format;
        this.interest = interest;
        this.wills = wills;
    }

    /** Stores the connection's last event if it is wanted, and withdraws it if not. Call it while the broker serves. */
    void prepare(SessionConnection connection) {
        if (!reports(connection)) {
            withdraw(connection);
        } else if (connection.lastEvent == null) {
            connection.lastEvent =
                    wills.arm(connection.request, new Will(gone(connection, "broker_lost"), 0, Will.UNLIMITED));
        }
    }

    void connected(SessionConnection connection) {
        if (reports(connection)) {
            wills.publishUnstored(
                    connection.request, Objects.requireNonNull(format).connected(connection.request));
        }
    }

    /** A move is not a leave, unless the client fails to arrive. Its arrival cancels the event like a delayed will. */
    void moving(SessionConnection connection, long travelSeconds) {
        if (connection.lastEvent != null) {
            wills.postpone(connection.lastEvent, gone(connection, "move_failed"), travelSeconds);
            connection.lastEvent = null;
        }
        connection.sentAway = true;
    }

    void ended(SessionConnection connection, boolean wasAccepted, String reason) {
        if (!wasAccepted || !reports(connection)) {
            withdraw(connection);
        } else if (connection.lastEvent == null) {
            wills.publishUnstored(connection.request, gone(connection, reason));
        } else {
            wills.publishInstead(connection.lastEvent, gone(connection, reason));
        }
    }

    /** Call it while the broker serves. */
    void tick(Collection<SessionConnection> connections) {
        if (wasWanted != wanted()) {
            wasWanted = !wasWanted;
            outdated.clear();
            outdated.addAll(connections);
        }
        for (int i = 0; i < UPDATES_PER_TICK && !outdated.isEmpty(); i++) {
            SessionConnection connection = outdated.removeFirst();
            if (!connection.ended() && connection.session != null) {
                prepare(connection);
            }
        }
    }

    /** EMQX's word, where it has one. */
    static String reasonFor(DisconnectReason reason) {
        return switch (reason) {
            case TAKEN_OVER -> "takenover";
            case ADMINISTRATIVE -> "kicked";
            default -> reason.name().toLowerCase(Locale.ROOT);
        };
    }

    private boolean wanted() {
        return format != null && (format.wantedHere() || interest.any());
    }

    /** Only a network client can be moved. The application's own subscriptions are not reported. */
    private boolean reports(SessionConnection connection) {
        return wanted()
                && !connection.sentAway
                && connection.client instanceof MovableClient
                && connection.request.clientId().length() <= MAX_CLIENT_ID_CHARS;
    }

    private InternalMessage gone(SessionConnection connection, String reason) {
        return Objects.requireNonNull(format).disconnected(connection.request, reason);
    }

    private void withdraw(SessionConnection connection) {
        if (connection.lastEvent != null) {
            wills.withdraw(connection.lastEvent);
            connection.lastEvent = null;
        }
    }
}
