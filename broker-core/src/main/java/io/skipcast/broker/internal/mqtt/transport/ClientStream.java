package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link ClientConnection} the answer to one HTTP request, whose client only listens. It is a clean session with one
 * {@link StreamSubscription}, and speaks a {@link StreamProtocol} where the connection would speak MQTT.
 */
final class ClientStream {
    static final String CLIENT_ID_PREFIX = "sse-";

    /** The client sends no pings, so one that takes nothing for so many keep-alive periods is taken to be gone. */
    private static final int MAX_STALLED_PERIODS = 4;

    private final ClientConnection connection;
    private final StreamProtocol protocol;
    private final StreamSubscription subscription;
    private long keepAliveDueMillis = Long.MAX_VALUE;
    private int stalledPeriods;
    private boolean opened;
    private @Nullable HttpRefusal refusal;

    ClientStream(ClientConnection connection, StreamProtocol protocol, StreamRequest request) {
        this.connection = connection;
        this.protocol = protocol;
        this.subscription = new StreamSubscription(connection, this, request);
    }

    /** The CONNECT that a request with these credentials stands for. */
    static Connect connect(@Nullable String user, byte @Nullable [] password) {
        return new Connect(
                Version.MQTT_5, "", true, 0, 0, 1, Connect.ANY_SIZE, 0, false, null, List.of(), null, user, password);
    }

    StreamFormat format() {
        return protocol.format();
    }

    void accepted(AuthenticatedState admitted) {
        subscription.start(admitted);
    }

    /** Answers the request, unless that is done. Call it before the first message. */
    void open() {
        if (!opened) {
            opened = true;
            scheduleKeepAlive(ConnectionLoop.uptimeMillis());
            connection.sender().control(protocol::writeOpening);
        }
    }

    /** Ends the connection for a cause that is particular to streams. */
    void refuse(int status, String why) {
        refusal = new HttpRefusal(status, why);
        connection.closer().close(Reason.IMPLEMENTATION_SPECIFIC_ERROR, why);
    }

    void sayEnd(Reason reason, String why) {
        HttpRefusal cause = refusal != null ? refusal : refusalFor(reason, why);
        connection.sender().control(out -> {
            if (opened) {
                protocol.writeEnd(out, cause);
            } else {
                protocol.writeRefusal(out, cause);
            }
        });
    }

    void becameWritable() {
        stalledPeriods = 0;
    }

    void keepAlive(long uptimeMillis) {
        if (uptimeMillis < keepAliveDueMillis) {
            return;
        }
        scheduleKeepAlive(uptimeMillis);
        if (connection.sender().writable()) {
            connection.sender().control(protocol::writeKeepAlive);
        } else if (++stalledPeriods > MAX_STALLED_PERIODS) {
            connection.closer().closeAsSlow("the client has stopped reading (websocket.sse-keep-alive)");
        }
    }

    private void scheduleKeepAlive(long uptimeMillis) {
        keepAliveDueMillis = uptimeMillis + protocol.keepAlive().toMillis();
    }

    private HttpRefusal refusalFor(Reason reason, String why) {
        return switch (reason) {
            case BAD_USER_NAME_OR_PASSWORD, NOT_AUTHORIZED, MAXIMUM_CONNECT_TIME -> HttpRefusal.unauthorized();
            // Before a client is counted, the only quota is the whole broker's.
            case QUOTA_EXCEEDED ->
                new HttpRefusal(connection.isCounted() ? HttpRefusal.OVER_QUOTA : HttpRefusal.UNAVAILABLE, why);
            default -> new HttpRefusal(HttpRefusal.UNAVAILABLE, why);
        };
    }
}
