package io.skipcast.benchmarks.storage;

import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Times QoS 1 messages from a publisher on one broker to a subscriber on another, 200 a second. */
final class LiveProbe {
    private static final long PERIOD_NANOS = 5_000_000;

    private LiveProbe() {}

    /** One is on its way at a time, until both its acknowledgement and its delivery have come. */
    static double p99Millis(ThreeBrokers brokers, BooleanSupplier goOn) throws IOException {
        List<Long> nanos = new ArrayList<>();
        try (SocketClient subscriber =
                        new SocketClient(brokers.get(1).mqttPort(), "live-in", false, 1 << 10).subscribe("live", 1);
                SocketClient publisher = new SocketClient(brokers.get(0).mqttPort(), "live-out", false, 1 << 10)) {
            do {
                long start = System.nanoTime();
                publisher.publish("live", new byte[64], false);
                publisher.awaitAcknowledgements(0);
                subscriber.receive();
                nanos.add(System.nanoTime() - start);
                LockSupport.parkNanos(start + PERIOD_NANOS - System.nanoTime());
            } while (goOn.getAsBoolean());
        }
        Collections.sort(nanos);
        return nanos.get(nanos.size() * 99 / 100) / 1e6;
    }

    static double p99Millis(ThreeBrokers brokers, Duration time) throws IOException {
        long end = System.nanoTime() + time.toNanos();
        return p99Millis(brokers, () -> System.nanoTime() - end < 0);
    }
}
