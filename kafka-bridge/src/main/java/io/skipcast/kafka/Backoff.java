package io.skipcast.kafka;

import java.util.concurrent.TimeUnit;

/** Waits that double with each failure in a row. */
final class Backoff {
    private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(5);

    private long lastNanos;

    long nextNanos() {
        lastNanos = Math.min(Math.max(FIRST_NANOS, 2 * lastNanos), LONGEST_NANOS);
        return lastNanos;
    }

    boolean isFailing() {
        return lastNanos > 0;
    }

    void reset() {
        lastNanos = 0;
    }
}
