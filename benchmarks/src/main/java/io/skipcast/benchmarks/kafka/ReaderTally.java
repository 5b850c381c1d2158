package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.SocketClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** What one reader got. A record that is missing, repeated or out of order fails the run. */
final class ReaderTally {
    private final int expected;
    private final long[] latencyNanos;
    private final int[] nextOffsets = new int[RecordFeed.PARTITIONS];
    private final CountDownLatch first = new CountDownLatch(1);
    private int count;
    private long firstNanos;
    private long lastNanos;
    private Duration cpu = Duration.ZERO;

    /** Keeps the latencies of the last {@code timed} of the records. */
    ReaderTally(int expected, int timed) {
        this.expected = expected;
        this.latencyNanos = new long[timed];
    }

    /** Takes the {@link RecordFeed}'s value that starts at that index. */
    void add(ByteBuffer bytes, int index) {
        int partition = bytes.getInt(index);
        int offset = bytes.getInt(index + 4);
        if (offset != nextOffsets[partition]) {
            throw new IllegalStateException(
                    "partition " + partition + " gave offset " + offset + " in place of " + nextOffsets[partition]);
        }
        nextOffsets[partition]++;
        int left = expected - ++count;
        if (left < latencyNanos.length) {
            latencyNanos[left] = System.nanoTime() - bytes.getLong(index + 8);
        }
        if (count == 1) {
            cpu = processCpu();
            firstNanos = System.nanoTime();
            first.countDown();
        } else if (left == 0) {
            lastNanos = System.nanoTime();
            cpu = processCpu().minus(cpu);
            Arrays.sort(latencyNanos);
        }
    }

    void completeFrom(SocketClient subscriber) throws IOException {
        while (!isComplete()) {
            ByteBuffer payload = subscriber.receive();
            add(payload, payload.position());
        }
    }

    boolean isComplete() {
        return count == expected;
    }

    void awaitFirst() throws InterruptedException {
        if (!first.await(Reader.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException("a reader got nothing");
        }
    }

    /** From the first record to the last, which leaves out joining the group. */
    double perSecond() {
        return (count - 1) * 1e9 / (lastNanos - firstNanos);
    }

    /** All that the JVM spent meanwhile, Kafka and the collector included. It varies less than the rate on a busy machine. */
    double cpuMicrosEach() {
        return cpu.toNanos() / 1e3 / count;
    }

    private static Duration processCpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    double millisAt(double quantile) {
        return latencyNanos[(int) Math.ceil(quantile * latencyNanos.length) - 1] / 1e6;
    }
}
