package io.skipcast.benchmarks.process;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a blocking job for each of many clients. */
public final class ClientJobs {
    @FunctionalInterface
    public interface Job {
        void run(int client) throws IOException;
    }

    private ClientJobs() {}

    /** Returns the seconds that it took. */
    public static double run(int clients, int atOnce, Job job) throws InterruptedException {
        long start = System.nanoTime();
        AtomicInteger next = new AtomicInteger();
        Callable<Boolean> worker = () -> {
            for (int client = next.getAndIncrement(); client < clients; client = next.getAndIncrement()) {
                job.run(client);
            }
            return true;
        };
        ExecutorService threads = Executors.newFixedThreadPool(atOnce);
        try {
            for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(atOnce, worker))) {
                done.get();
            }
        } catch (ExecutionException e) {
            throw new RunFailure("a client failed: " + e.getCause());
        } finally {
            threads.shutdownNow();
        }
        return (System.nanoTime() - start) / 1e9;
    }

    /** A payload that starts with its number. */
    public static byte[] numbered(int number, int bytes) {
        return ByteBuffer.allocate(bytes).putInt(number).array();
    }

    public static void expect(int number, ByteBuffer payload) throws IOException {
        int found = payload.getInt();
        if (found != number) {
            throw new IOException("message " + found + " came in place of " + number);
        }
    }
}
