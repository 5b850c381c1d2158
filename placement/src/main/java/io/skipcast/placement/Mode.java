package io.skipcast.placement;

import java.util.Locale;

/** How a topic's subscribers are laid out. */
public enum Mode {
    /** On as few brokers as hold them. */
    AGGREGATED,
    /** On more brokers than they need, to serve them in parallel. */
    DISTRIBUTED;

    /** The name in the HTTP API. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
