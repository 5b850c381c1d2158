package io.skipcast.kafka;

import java.util.Arrays;
import java.util.function.LongSupplier;

/** Events a second, over the last few whole seconds. */
final class Rate {
    private static final int SECONDS = 5;

    private final long[] counts = new long[SECONDS + 1];
    private final LongSupplier nanoClock;
    private long second;

    Rate(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.second = now();
    }

    synchronized void add(int events) {
        counts[currentSlot()] += events;
    }

    synchronized double perSecond() {
        long unfinished = counts[currentSlot()];
        return (double) (Arrays.stream(counts).sum() - unfinished) / SECONDS;
    }

    private int currentSlot() {
        long now = now();
        for (long passed = Math.max(second + 1, now - SECONDS); passed <= now; passed++) {
            counts[Math.floorMod(passed, counts.length)] = 0;
        }
        second = now;
        return Math.floorMod(now, counts.length);
    }

    private long now() {
        return Math.floorDiv(nanoClock.getAsLong(), 1_000_000_000L);
    }
}
