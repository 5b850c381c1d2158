package io.skipcast.node.client;

/** What becomes of a stored session's message. */
public enum AckKind {
    PUBACK,
    PUBREC,
    PUBCOMP,
    /** A PUBREC with an error, which ends the exchange. */
    REFUSED,
    /** It was never sent, since the client may not read it or it is too large for the client. */
    SKIPPED
}
