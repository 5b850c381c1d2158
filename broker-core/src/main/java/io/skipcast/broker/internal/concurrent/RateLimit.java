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
        return take(1, uptimeMillis);
    }

    /** Takes all or none. */
    public boolean take(int count, long uptimeMillis) {
        if (!allows(count, uptimeMillis)) {
            return false;
        }
        left -= count;
        return true;
    }

    public boolean allows(int count, long uptimeMillis) {
        if (uptimeMillis >= secondEndsMillis) {
            secondEndsMillis = uptimeMillis + 1000;
            left = perSecond;
        }
        return count <= left;
    }
}
