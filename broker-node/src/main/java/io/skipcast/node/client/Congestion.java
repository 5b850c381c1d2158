package io.skipcast.node.client;

/** How much of what a broker has published waits to be acknowledged, against {@code routing.window}. */
public enum Congestion {
    NONE,
    /** Over half the window. Each publisher's {@link PublishWindow} narrows, and widens again as its publishes finish. */
    HIGH,
    /** Over twice the window. Every publisher is paused. */
    FULL;

    /** The level for so many bytes. It is left only at half of what it takes to reach it. */
    public Congestion next(long bytes, long windowBytes) {
        if (bytes > (this == FULL ? windowBytes : 2 * windowBytes)) {
            return FULL;
        }
        return bytes > windowBytes / (this == NONE ? 2 : 4) ? HIGH : NONE;
    }
}
