package io.skipcast.node.model;

import org.jspecify.annotations.Nullable;

/**
 * An authenticated CONNECT.
 *
 * @param uniqueId true if the broker made the client id up, so that no other broker can hold it
 * @param user the authenticated user, or empty. A session belongs to the user who made it.
 * @param expirySeconds how long the session outlives the connection, up to {@link #NEVER_EXPIRES}
 * @param receiveMaximum how many QoS 1 and 2 messages the client takes at once
 * @param placementTopic the topic by which the client asks to be placed, or empty if it must not be moved
 * @param stay true if the client must be let in here, wherever it belongs; it may still be moved later
 * @param webSocket true if the client came over WebSocket, and so can be sent only to another WebSocket port
 * @param address where the client connects from, for operators
 */
public record ConnectRequest(
        String clientId,
        boolean uniqueId,
        String user,
        boolean cleanStart,
        long expirySeconds,
        int receiveMaximum,
        @Nullable Will will,
        String placementTopic,
        boolean stay,
        boolean webSocket,
        String address) {
    public static final long NEVER_EXPIRES = 0xFFFF_FFFFL;

    /** A client that neither insists on staying nor came over WebSocket. */
    public ConnectRequest(
            String clientId,
            boolean uniqueId,
            String user,
            boolean cleanStart,
            long expirySeconds,
            int receiveMaximum,
            @Nullable Will will,
            String placementTopic,
            String address) {
        this(
                clientId,
                uniqueId,
                user,
                cleanStart,
                expirySeconds,
                receiveMaximum,
                will,
                placementTopic,
                false,
                false,
                address);
    }
}
