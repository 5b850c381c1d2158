package io.skipcast.node.routing.publish;

import org.jspecify.annotations.Nullable;

/** The messages of one stream that its target has not acknowledged, by their numbers. They may be acknowledged in any order. */
final class StreamWindow {
    private static final int FIRST_CAPACITY = 64;
    private static final int LARGEST_KEPT = 16_384;

    /** A ring, whose length is a power of two. */
    private @Nullable PendingPublish[] slots = new PendingPublish[FIRST_CAPACITY];

    private long start;
    private long end;

    /** The number of the oldest. */
    long start() {
        return start;
    }

    /** The number of the next to be added. */
    long end() {
        return end;
    }

    boolean isEmpty() {
        return start == end;
    }

    /** Returns its number. */
    long add(PendingPublish pending) {
        if (end - start == slots.length) {
            @Nullable PendingPublish[] larger = new PendingPublish[2 * slots.length];
            for (long number = start; number < end; number++) {
                larger[(int) number & (larger.length - 1)] = slots[slot(number)];
            }
            slots = larger;
        }
        slots[slot(end)] = pending;
        return end++;
    }

    /** Null once it is acknowledged. */
    @Nullable
    PendingPublish get(long number) {
        return number < start || number >= end ? null : slots[slot(number)];
    }

    /** Takes out the messages from {@code from} up to, but not including, {@code to}. */
    void acknowledge(long from, long to, long broker) {
        for (long number = Math.max(from, start); number < Math.min(to, end); number++) {
            PendingPublish pending = slots[slot(number)];
            if (pending != null) {
                slots[slot(number)] = null;
                pending.acknowledgedBy(broker);
            }
        }
        while (start < end && slots[slot(start)] == null) {
            start++;
        }
        if (isEmpty() && slots.length > LARGEST_KEPT) {
            slots = new PendingPublish[FIRST_CAPACITY];
        }
    }

    private int slot(long number) {
        return (int) number & (slots.length - 1);
    }
}
