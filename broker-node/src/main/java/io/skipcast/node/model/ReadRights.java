package io.skipcast.node.model;

/** What a client may read, as far as that can be known while it is away. */
@FunctionalInterface
public interface ReadRights {
    ReadRights ALL = (clientId, user, topic) -> true;

    boolean mayRead(String clientId, String user, String topic);
}
