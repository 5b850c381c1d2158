package io.skipcast.node.history;

/** How many subscriptions may be catching up at once. */
public record ReplayOptions(int perBroker, int perUser) {
    public static final ReplayOptions DEFAULTS = new ReplayOptions(20_000, 1_000);
}
