package io.skipcast.client;

/** What a handler still owes for a message, after {@link Message#acknowledgeLater}. */
@FunctionalInterface
public interface Acknowledgement {
    /** Says that the message is handled. Any thread may call it, and only the first call counts. */
    void acknowledge();
}
