package io.skipcast.node.admin;

/**
 * Something that happened to a broker, as one member saw it.
 *
 * @param view the view in which it happened, which orders events whatever the brokers' clocks say
 * @param cause why it was lost or evicted, where that is known, or empty
 */
public record ClusterEvent(long view, long atMillis, Kind kind, String broker, String cause) {
    /** In the order in which they can happen within one view. */
    public enum Kind {
        /** It left in good order. */
        LEFT,
        /** The others went on without it, since it had crashed or was out of reach, or its disk had failed. */
        LOST,
        JOINED,
        /** It became the leader. */
        ELECTED,
        /** By its own account: it stopped serving, to join again as a newcomer. */
        EVICTED,
        DECLARED_GONE
    }
}
