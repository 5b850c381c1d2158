package io.skipcast.kafka.internal;

/** The Schema Registry has not given a record's schema. Nothing is known to be wrong with the record, so try it again. */
public final class RegistryUnavailableException extends Exception {
    private static final long serialVersionUID = 1;

    public RegistryUnavailableException(String detail) {
        super(detail, null, false, false);
    }
}
