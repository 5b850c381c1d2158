package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.RunFailure;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Runs a blocking step for each of many clients, on a bounded number of threads. */
final class Together {
    private static final int THREADS = 200;

    @FunctionalInterface
    interface Step {
        void run(int client) throws IOException;
    }

    private Together() {}

    static void each(int clients, Step step) throws InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(Math.min(THREADS, clients));
        List<Callable<Boolean>> steps = IntStream.range(0, clients)
                .<Callable<Boolean>>mapToObj(client -> () -> {
                    step.run(client);
                    return true;
                })
                .toList();
        try {
            for (Future<Boolean> result : threads.invokeAll(steps)) {
                result.get();
            }
        } catch (ExecutionException e) {
            throw new RunFailure("a client failed: " + e.getCause());
        } finally {
            threads.shutdownNow();
        }
    }
}
