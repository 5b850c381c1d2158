package io.skipcast.broker.internal.disk;

import java.time.Duration;

/**
 * When writes are forced to the disk. This decides what a power loss costs; a crash of the process costs nothing.
 *
 * @param intervalMillis the longest that a write stays unforced: 0 for before it is acknowledged, -1 for no limit
 */
public record Fsync(long intervalMillis) {
    public static final Fsync ALWAYS = new Fsync(0);
    public static final Fsync NEVER = new Fsync(-1);
    public static final Fsync DEFAULT = new Fsync(1_000);

    public static Fsync every(Duration interval) {
        if (interval.isNegative()) {
            throw new IllegalArgumentException("the fsync interval is negative: " + interval);
        }
        return new Fsync(interval.toMillis());
    }
}
