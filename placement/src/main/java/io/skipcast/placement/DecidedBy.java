package io.skipcast.placement;

import java.util.Locale;

/** What settled a topic's {@link Mode}. */
public enum DecidedBy {
    /** The topic's popularity against the Lambert-W threshold. */
    THRESHOLD,
    /** The threshold would have distributed the topic, but it is served sooner on one broker. */
    GUARD,
    /** A policy that does not use the threshold. */
    POLICY;

    /** The name in the HTTP API. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
