package io.skipcast.broker.internal.mqtt.codec;

/** A client broke the protocol or a limit. The message never quotes the client's text. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final String detail;

    public Violation(Reason reason, String message) {
        this(reason, message, message);
    }

    /** The detail is for the log alone, so it may quote the client, and tell what the client must not learn. */
    public Violation(Reason reason, String message, String detail) {
        super(message, null, false, false);
        this.reason = reason;
        this.detail = detail;
    }

    static Violation malformed(String message) {
        return new Violation(Reason.MALFORMED_PACKET, message);
    }

    public static Violation protocolError(String message) {
        return new Violation(Reason.PROTOCOL_ERROR, message);
    }

    public String detail() {
        return detail;
    }

    public Reason reason() {
        return reason;
    }
}
