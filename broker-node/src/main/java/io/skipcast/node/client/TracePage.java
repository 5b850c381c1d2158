package io.skipcast.node.client;

import java.util.List;

/**
 * What has happened on one broker to a client that an operator follows.
 *
 * @param missed how many events were overwritten before they were read
 * @param next the place from which to read on
 */
public record TracePage(List<Event> events, long missed, long next) {
    /** {@code IN} and {@code OUT} are packets, as the broker sees them. */
    public enum Kind {
        IN,
        OUT,
        REFUSED,
        DROPPED,
        CLOSED
    }

    public record Event(long atMillis, Kind kind, String text) {}
}
