package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** Sends one message at a time, on a thread of its own, and remembers how long each took. */
final class Probe {
    static final Duration PERIOD = Duration.ofMillis(20);

    private static final int WARM_TRIPS = 75;
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    /** The way of one message, which is over when this returns. */
    interface Trip {
        void make(int number) throws IOException;
    }

    private record Span(long startNanos, long endNanos) {}

    private final String name;
    private final List<Span> spans = new ArrayList<>();
    private final AtomicInteger trips = new AtomicInteger();
    private final FutureTask<Boolean> task;
    private volatile boolean stopped;

    /** The publisher is closed when the probe ends. */
    Probe(String name, Duration period, SocketClient publisher, Trip trip) {
        this.name = name;
        task = new FutureTask<>(() -> {
            try (publisher) {
                while (!stopped) {
                    long start = System.nanoTime();
                    trip.make(trips.getAndIncrement());
                    spans.add(new Span(start, System.nanoTime()));
                    LockSupport.parkNanos(start + period.toNanos() - System.nanoTime());
                }
            }
            return true;
        });
        Thread thread = new Thread(task, "probe");
        thread.setDaemon(true);
        thread.start();
    }

    /** Times the acknowledgements of QoS 1 messages. */
    static Probe publishing(String name, ServeProcess broker, IntFunction<String> topics, boolean retain)
            throws IOException {
        SocketClient publisher = connect(broker);
        return new Probe(name, PERIOD, publisher, number -> {
            publisher.publish(topics.apply(number), new byte[64], retain);
            publisher.awaitAcknowledgements(0);
        });
    }

    /** A client with a clean session. */
    static SocketClient connect(ServeProcess broker) throws IOException {
        return new SocketClient(broker.mqttAddress(), "probe-" + CLIENTS.incrementAndGet(), false, 128 << 10);
    }

    /** Takes and acknowledges all that comes to a subscriber, until its connection ends. */
    static SocketClient discarding(SocketClient subscriber) {
        Thread thread = new Thread(new FutureTask<>(() -> {
            while (true) {
                subscriber.receive();
            }
        }));
        thread.setDaemon(true);
        thread.start();
        return subscriber;
    }

    String name() {
        return name;
    }

    int trips() {
        return trips.get();
    }

    void awaitWarm() {
        Wait.until(name + " to be acknowledged", () -> trips.get() > WARM_TRIPS || task.isDone());
    }

    /** Lets the message that is under way arrive. A refusal or a broken connection fails the run. */
    void finish() throws InterruptedException {
        stopped = true;
        try {
            task.get();
        } catch (ExecutionException e) {
            throw new RunFailure("the probe '" + name + "' failed: " + e.getCause());
        }
    }

    /** After {@link #finish}: the longest that one message was under way between these two times. */
    double longestSeconds(long fromNanos, long toNanos) {
        long longest = 0;
        for (Span span : spans) {
            long start = Math.max(0, span.startNanos - fromNanos);
            long end = Math.min(toNanos - fromNanos, span.endNanos - fromNanos);
            longest = Math.max(longest, end - start);
        }
        return longest / 1e9;
    }

    double longestSecondsSince(long fromNanos) {
        return longestSeconds(fromNanos, System.nanoTime());
    }
}
