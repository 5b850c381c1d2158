package io.skipcast.kafka;

/** A record or a message cannot be passed on, however often it is tried. The message holds none of the record's text. */
final class UndeliverableException extends Exception {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    enum Reason {
        MISSING_FIELD,
        TOO_LARGE,
        RETAINED_FULL,
        /** It is not what its route's format says. */
        UNDECODABLE,

        /** Kafka takes no such record, as a compacted topic takes none without a key. */
        INVALID
    }

    UndeliverableException(Reason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
    }

    Reason reason() {
        return reason;
    }
}
