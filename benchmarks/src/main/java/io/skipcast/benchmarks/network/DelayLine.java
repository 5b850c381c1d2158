package io.skipcast.benchmarks.network;

import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One direction of a long cable: bytes arrive late and in order, and many are on their way at once. */
final class DelayLine implements AutoCloseable {
    private static final int CAPACITY_BYTES = 4 << 20;

    private final OutputStream farEnd;
    private final Semaphore room = new Semaphore(CAPACITY_BYTES);
    private final ExecutorService carrier = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "relay-delay");
        thread.setDaemon(true);
        return thread;
    });
    private volatile @Nullable IOException failure;

    DelayLine(OutputStream farEnd) {
        this.farEnd = farEnd;
    }

    /** For one thread. It waits only while the line is full, or if there is no delay. */
    void write(byte[] bytes, int count, Duration delay) throws IOException, InterruptedException {
        if (failure != null) {
            throw failure;
        }
        if (delay.isZero() && room.availablePermits() == CAPACITY_BYTES) {
            farEnd.write(bytes, 0, count);
            return;
        }
        long dueNanos = System.nanoTime() + delay.toNanos();
        byte[] copy = Arrays.copyOf(bytes, count);
        room.acquire(count);
        carrier.execute(() -> deliver(copy, dueNanos));
    }

    /** Waits for the bytes that are on their way. */
    @Override
    public void close() {
        room.acquireUninterruptibly(CAPACITY_BYTES);
        carrier.shutdown();
    }

    private void deliver(byte[] bytes, long dueNanos) {
        try {
            Wait.hold(Duration.ofNanos(dueNanos - System.nanoTime()));
            farEnd.write(bytes);
        } catch (IOException e) {
            failure = e;
        } finally {
            room.release(bytes.length);
        }
    }
}
