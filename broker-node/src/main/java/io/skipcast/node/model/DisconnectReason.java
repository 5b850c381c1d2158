package io.skipcast.node.model;

/** Why the core ends or refuses a connection. */
public enum DisconnectReason {
    TAKEN_OVER,
    /** The client id belongs to another user's session. */
    NOT_OWNER,
    QUEUE_FULL,
    STORAGE_FULL,
    /** The broker is not in a working cluster. */
    UNAVAILABLE,
    SHUTTING_DOWN,
    ADMINISTRATIVE
}
