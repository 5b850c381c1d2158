package io.skipcast.broker.internal.mqtt;

/** A client broke the protocol or a limit. The message never quotes the client's text. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    public Violation(Reason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    static Violation malformed(String message) {
        return new Violation(Reason.MALFORMED_PACKET, message);
    }

    static Violation protocolError(String message) {
        return new Violation(Reason.PROTOCOL_ERROR, message);
    }

    public Reason reason() {
        return reason;
    }
}
