package io.skipcast.node.stats;

/** Why a client that sent CONNECT was not let in. */
public enum Denial {
    NO_CREDENTIALS,
    UNKNOWN_USER,
    WRONG_PASSWORD,
    BAD_TOKEN,
    BAD_CERTIFICATE,
    /** The user's name belongs to another source of names. */
    NAME_TAKEN,
    PLUGIN_DENIED,
    PLUGIN_FAILED,
    WILL_TOPIC,
    /** The client id has a session, which another user made. */
    SESSION_OWNER,
    /** The client id is not one that {@code auth.client-ids} gives to its user. */
    CLIENT_ID,
    /** The check could not be made now, and the client may try again. */
    UNAVAILABLE;

    /** Whether nothing was decided about the client, so that it should try again. */
    public boolean isTemporary() {
        return this == UNAVAILABLE || this == PLUGIN_FAILED;
    }
}
