package io.skipcast.kafka.internal;

/** A key or a value can never be decoded. The message holds none of the record's text. */
public final class UndecodableException extends Exception {
    private static final long serialVersionUID = 1;

    public UndecodableException(String detail) {
        super(detail, null, false, false);
    }
}
