package io.skipcast.examples.demo;

import java.util.stream.LongStream;

/** How long deliveries took from the Kafka producer to the handler, since the last reading. */
final class Latencies {
    private LongStream.Builder nanos = LongStream.builder();
    private long sinceNanos = System.nanoTime();

    record Reading(double perSecond, double medianMillis, double p99Millis) {}

    synchronized void add(long latencyNanos) {
        nanos.add(latencyNanos);
    }

    synchronized Reading read() {
        long[] sorted = nanos.build().sorted().toArray();
        long nowNanos = System.nanoTime();
        double perSecond = sorted.length * 1e9 / Math.max(1, nowNanos - sinceNanos);
        nanos = LongStream.builder();
        sinceNanos = nowNanos;
        return new Reading(perSecond, millisAt(sorted, 0.5), millisAt(sorted, 0.99));
    }

    private static double millisAt(long[] sorted, double quantile) {
        return sorted.length == 0 ? 0 : sorted[(int) (quantile * sorted.length)] / 1e6;
    }
}
