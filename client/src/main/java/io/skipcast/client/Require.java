package io.skipcast.client;

import java.time.Duration;

/** Checks of arguments. */
final class Require {
    static final long MAX_EXPIRY_SECONDS = 0xFFFF_FFFFL;

    private static final Duration LONGEST_WAIT = Duration.ofDays(7);

    private Require() {}

    static long range(String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(what + " is from " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    /** Rounds up, since MQTT gives 0 a meaning of its own. */
    static long seconds(String what, Duration time, long max) {
        if (time.isNegative() || time.compareTo(Duration.ofSeconds(max)) > 0) {
            throw new IllegalArgumentException(what + " is from 0 to " + max + " seconds, not " + time);
        }
        return time.toSeconds() + (time.toNanosPart() > 0 ? 1 : 0);
    }

    static long millis(String what, Duration time) {
        if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(LONGEST_WAIT) > 0) {
            throw new IllegalArgumentException(what + " is from 1 ms to 7 days, not " + time);
        }
        return time.toMillis();
    }
}
