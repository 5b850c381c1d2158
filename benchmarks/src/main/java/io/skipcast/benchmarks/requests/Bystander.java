package io.skipcast.benchmarks.requests;

import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A client that keeps subscribing and publishing at QoS 1, and notes its longest wait for an answer. */
final class Bystander {
    private static final Duration PAUSE = Duration.ofMillis(2);

    private final FutureTask<Long> longestNanos;
    private volatile boolean stopped;

    Bystander(int port) throws IOException {
        SocketClient client = new SocketClient(port, "bystander", false, 1 << 10);
        longestNanos = new FutureTask<>(() -> probe(client));
        Thread thread = new Thread(longestNanos, "bystander");
        thread.setDaemon(true);
        thread.start();
    }

    /** Gives the longest wait, in milliseconds. */
    double stop() throws IOException, InterruptedException {
        stopped = true;
        try {
            return longestNanos.get() / 1e6;
        } catch (ExecutionException e) {
            throw new IOException("the bystander failed", e.getCause());
        }
    }

    private long probe(SocketClient client) throws IOException {
        long longest = 0;
        try (client) {
            while (!stopped) {
                long start = System.nanoTime();
                client.subscribe("bystander/in", 1);
                long subscribed = System.nanoTime();
                client.publish("bystander/out", new byte[64], false);
                client.awaitAcknowledgements(0);
                longest = Math.max(longest, Math.max(subscribed - start, System.nanoTime() - subscribed));
                Wait.hold(PAUSE);
            }
        }
        return longest;
    }
}
