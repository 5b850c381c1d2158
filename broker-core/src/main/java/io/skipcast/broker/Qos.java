package io.skipcast.broker;

/** MQTT's qualities of service. */
public enum Qos {
    AT_MOST_ONCE,
    AT_LEAST_ONCE,
    EXACTLY_ONCE;

    private static final Qos[] BY_LEVEL = values();

    public static Qos of(int level) {
        if (level < 0 || level >= BY_LEVEL.length) {
            throw new IllegalArgumentException("a QoS is 0, 1 or 2, not " + level);
        }
        return BY_LEVEL[level];
    }

    /** 0, 1 or 2. */
    public int level() {
        return ordinal();
    }
}
