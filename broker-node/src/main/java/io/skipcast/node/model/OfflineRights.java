package io.skipcast.node.model;

/** What a client may do, as far as that can be known while it is away. */
public interface OfflineRights {
    OfflineRights ALL = new OfflineRights() {};

    default boolean mayRead(String clientId, String user, String topic) {
        return true;
    }

    default boolean mayWrite(String clientId, String user, String topic) {
        return true;
    }
}
