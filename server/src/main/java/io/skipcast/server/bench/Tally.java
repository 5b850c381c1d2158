package io.skipcast.server.bench;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A run's counts. The latencies are of the measured time only. */
final class Tally {
    final Histogram latencyNanos = new Histogram(3);
    boolean measuring;
    long connected;
    long subscribed;
    long joins;
    long published;
    long unacknowledged;
    long due;
    long delivered;
    long repeated;
    long reordered;
    long unexpected;
    long disconnects;

    @Nullable
    String firstFailure;

    /** Counts a message that has arrived, and says whether it is a new one. */
    boolean count(Arrivals.Kind arrival) {
        if (arrival == Arrivals.Kind.REPEAT) {
            repeated++;
            return false;
        }
        reordered += arrival == Arrivals.Kind.LATE ? 1 : 0;
        delivered++;
        return true;
    }

    /** Grows with every sign of life. */
    long activity() {
        return connected + subscribed + 2 * published - unacknowledged + delivered;
    }

    boolean isSettled() {
        return delivered == due && unacknowledged == 0;
    }
}
