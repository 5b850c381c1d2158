package io.skipcast.benchmarks.process;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waiting on other processes, which can only be asked again and again. */
public final class Wait {
    /** Long enough for a JVM to start on an overloaded machine. */
    public static final Duration PATIENCE = Duration.ofSeconds(180);

    private static final Duration POLL = Duration.ofMillis(50);

    private Wait() {}

    public static void until(String goal, BooleanSupplier condition) {
        if (!within(PATIENCE, condition)) {
            throw new RunFailure("waited " + PATIENCE.toSeconds() + " s for " + goal);
        }
    }

    public static boolean within(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            hold(POLL);
        }
        return true;
    }

    /** For when the time itself is the point, such as the length of a freeze. */
    public static void hold(Duration time) {
        long deadline = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = deadline - System.nanoTime()) {
            LockSupport.parkNanos(left);
            if (Thread.currentThread().isInterrupted()) {
                throw new RunFailure("interrupted");
            }
        }
    }
}
