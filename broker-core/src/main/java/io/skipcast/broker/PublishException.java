package io.skipcast.broker;

/** A publish was not acknowledged. */
public final class PublishException extends BrokerException {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    /** Why not. */
    public enum Reason {
        /** The message, or its topic, is over a limit. Nobody got it, and trying again cannot help. */
        TOO_LARGE,
        /** The publish buffer stayed full. Nobody got the message. */
        BUSY,
        /** The broker stopped, left its cluster or did not become ready. Some subscribers may have the message. */
        UNAVAILABLE,
        /** A disk or a storage limit is full. Some subscribers may have the message. */
        STORAGE_FULL,
        /** A sink did not take the message. Subscribers may have it. */
        SINK_FAILED
    }

    public PublishException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
