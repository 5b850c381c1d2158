package io.skipcast.node.coordinator;

import java.util.stream.LongStream;

/** From a QoS 1 or 2 publish reaching the node to its acknowledgement, over recent samples. All 0 if there are none. */
public record Latency(int samples, long medianNanos, long p99Nanos, long maxNanos) {
    static Latency of(LongStream nanos) {
        long[] sorted = nanos.sorted().toArray();
        int last = sorted.length - 1;
        return last < 0
                ? new Latency(0, 0, 0, 0)
                : new Latency(sorted.length, sorted[last / 2], sorted[(int) Math.ceil(0.99 * last)], sorted[last]);
    }
}
