package io.skipcast.node.sim;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PresenceFormat;
import java.nio.charset.StandardCharsets;

/** Presence events whose payload is the client id and what happened. */
final class PlainPresence implements PresenceFormat {
    @Override
    public boolean wantedHere() {
        return false;
    }

    @Override
    public InternalMessage connected(ConnectRequest client) {
        return event(client, "connected", "connected");
    }

    @Override
    public InternalMessage disconnected(ConnectRequest client, String reason) {
        return event(client, "disconnected", reason);
    }

    @Override
    public InternalMessage stamped(InternalMessage event, long epochMillis) {
        return event;
    }

    private static InternalMessage event(ConnectRequest client, String kind, String what) {
        return InternalMessage.of(
                PREFIX + "b/clients/" + client.clientId() + "/" + kind,
                (client.clientId() + " " + what).getBytes(StandardCharsets.UTF_8),
                1,
                false);
    }
}
