package io.skipcast.client;

import org.jspecify.annotations.Nullable;

/** An operation of the client failed. The message is one line that names the cause. */
public final class ClientException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    /** The kind of failure. More may be added. */
    public enum Reason {
        /** No broker could be reached, or the connection broke. */
        UNAVAILABLE,
        /** The credentials or a certificate were not accepted, or do not permit this. */
        NOT_AUTHORIZED,
        /** The broker said no for another reason, such as a quota, or a responder failed. */
        REFUSED,
        /** The message is larger than the broker takes. Nobody got it. */
        TOO_LARGE,
        /** The publish buffer stayed full. Nobody got the message. */
        BUSY,
        /** The wait ran out or was interrupted. A publish stays in the buffer, and may still arrive. */
        TIMED_OUT,
        /** Another client connected with this client id. */
        TAKEN_OVER,
        /** The client is closed. A publish that was under way may have arrived. */
        CLOSED
    }

    public ClientException(Reason reason, String message, @Nullable Throwable cause) {
        super(message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " "), cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
