package io.skipcast.node.queue;

/** What gives way when a subscriber cannot keep up with a topic. */
public enum Overflow {
    /** A full queue drops its oldest messages. */
    DROP_OLDEST,
    /** A full queue ends the connection, and takes nothing more. */
    DISCONNECT,
    /** A waiting message is replaced by the next one on its topic. A queue that fills anyway drops its oldest. */
    KEEP_LATEST
}
