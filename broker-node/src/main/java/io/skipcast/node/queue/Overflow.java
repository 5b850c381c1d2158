package io.skipcast.node.queue;

/** What gives way when a subscriber's queue is full of the messages that an operator's rule covers. */
public enum Overflow {
    /** The oldest of them is dropped. */
    DROP_OLDEST,
    /** The new message is dropped, and the connection ends. */
    DISCONNECT,
    /** A waiting message is replaced by the next one on its topic. A queue that fills anyway drops its oldest. */
    KEEP_LATEST,
    /** The session ends, so its client learns of the gap when it next connects. */
    END_SESSION;

    public boolean drops() {
        return this == DROP_OLDEST || this == KEEP_LATEST;
    }
}
