package io.skipcast.node.coordinator;

import io.skipcast.node.membership.Member;
import io.skipcast.node.model.ConnectRequest;

/** The address by which a client is sent to another broker: a URL over WebSocket, and otherwise {@code host:port}. */
final class ServerReference {
    private ServerReference() {}

    /** Empty if the target has no port of the client's kind, or if its address could as well lead back here. */
    static String of(ConnectRequest client, Member self, Member target) {
        String address = advertised(target, client);
        return address.equals(advertised(self, client)) ? "" : address;
    }

    private static String advertised(Member broker, ConnectRequest client) {
        return client.webSocket() ? broker.websocket() : broker.mqtt();
    }
}
