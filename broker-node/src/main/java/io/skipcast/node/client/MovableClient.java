package io.skipcast.node.client;

/** A connection whose client can be sent to another broker. Only one that has opted in to placement ever is. */
public interface MovableClient extends ConnectedClient {
    /** Refuses the CONNECT, and names the {@code host:port} to try. The node has already let go of the connection. */
    void refer(String address);

    /**
     * Takes no more of the client's packets, answers those that it has taken, and then ends the connection, naming the
     * {@code host:port} to go to. It reports that end through {@link ClientHandle#closed}.
     */
    void moveTo(String address);
}
