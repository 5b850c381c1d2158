package io.skipcast.examples.demo;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The story's waits, which all end when the user stops the demo. */
final class Pace {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Duration POLL = Duration.ofMillis(50);

    private final CountDownLatch stop = new CountDownLatch(1);

    /** Thrown by a wait once the demo is stopped. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    void stop() {
        stop.countDown();
    }

    /** Waits for so long, which may be nothing or less. */
    void pause(Duration time) {
        try {
            if (stop.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new Stopped();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Stopped();
        }
    }

    /** False if the condition did not come true in time. */
    boolean await(Duration limit, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        pause(Duration.ZERO);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos > limit.toNanos()) {
                return false;
            }
            pause(POLL);
        }
        return true;
    }

    void require(String what, BooleanSupplier condition) {
        if (!await(PATIENCE, condition)) {
            throw new IllegalStateException("waited " + PATIENCE.toSeconds() + " s for " + what);
        }
    }
}
