package io.skipcast.broker.internal.concurrent;

/** Allows so many events in a second, counted from the first event after the last second ended. */
public final class RateLimit {
    private final int perSecond;
    private long secondEndsMillis = Long.MIN_VALUE;
    private int left;

    public RateLimit(int perSecond) {
        this.perSecond = perSecond;
    }

    public boolean take(long uptimeMillis) {
        if (uptimeMillis >= secondEndsMillis) {
            secondEndsMillis = uptimeMillis + 1000;
            left = perSecond;
        }
        if (left == 0) {
            return false;
        }
        left--;
        return true;
    }
}
