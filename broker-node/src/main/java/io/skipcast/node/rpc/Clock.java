package io.skipcast.node.rpc;

/** Time, as the state machines are told it. */
public interface Clock {
    /** Monotonic time, for leases and timeouts. */
    long nanos();

    /** Wall-clock time, for expiry, which must mean the same on another broker and after a restart. */
    long epochMillis();

    default long millis() {
        return Math.floorDiv(nanos(), 1_000_000);
    }
}
