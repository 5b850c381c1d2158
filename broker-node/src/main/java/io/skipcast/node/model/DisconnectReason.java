package io.skipcast.node.model;

/** Why the node ends or refuses a connection. */
public enum DisconnectReason {
    TAKEN_OVER,
    /** The client id belongs to another user's session. */
    NOT_OWNER,
    QUEUE_FULL,
    STORAGE_FULL,
    /** Sessions take all the memory that they may. */
    SESSIONS_FULL,
    WILLS_FULL,
    /** An acknowledgement was of the wrong kind for its packet id. */
    PROTOCOL_ERROR,
    /** The broker is not in a working cluster. */
    UNAVAILABLE,
    /** The CONNECT waited too long for another broker or for the disk. */
    TIMED_OUT,
    SHUTTING_DOWN,
    ADMINISTRATIVE
}
