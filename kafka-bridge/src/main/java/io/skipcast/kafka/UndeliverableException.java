package io.skipcast.kafka;

/** A record cannot become an MQTT message, however often it is tried. The message holds none of the record's text. */
final class UndeliverableException extends Exception {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    enum Reason {
        MISSING_FIELD,
        TOO_LARGE
    }

    UndeliverableException(Reason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
    }

    Reason reason() {
        return reason;
    }
}
