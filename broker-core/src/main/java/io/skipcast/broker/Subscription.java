package io.skipcast.broker;

/** A handler's place in a stream of messages or events. */
public interface Subscription extends AutoCloseable {
    /** How many the handler has missed because it fell behind or they expired. */
    long dropped();

    /** Ends the subscription. A call of the handler that has begun runs to its end. */
    @Override
    void close();
}
