package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One ordinary subscriber on each broker, which stays throughout, and how late its messages are. */
final class LiveLatency implements AutoCloseable {
    private static final int KEYS = 200;

    private record Sample(long dueNanos, long lateNanos) {}

    private final List<SocketClient> clients = new ArrayList<>();
    private final List<Sample> samples = new ArrayList<>();

    /** Its keys are spread over all of them, so that their records are spread over each second. */
    LiveLatency(List<ServeProcess> brokers, int allKeys) throws IOException {
        List<String> filters = IntStream.range(0, KEYS)
                .mapToObj(i -> "users/" + (long) i * allKeys / KEYS)
                .distinct()
                .toList();
        for (ServeProcess broker : brokers) {
            SocketClient client = new SocketClient(broker.mqttPort(), "live-" + broker, false, 64 << 10);
            clients.add(client.subscribe(filters, 1));
            Thread reader = new Thread(() -> read(client));
            reader.setDaemon(true);
            reader.start();
        }
    }

    /** Of the records that were due within a time. */
    synchronized double p99Millis(long fromNanos, long toNanos) {
        long[] late = samples.stream()
                .filter(sample -> sample.dueNanos - fromNanos >= 0 && sample.dueNanos - toNanos < 0)
                .mapToLong(Sample::lateNanos)
                .sorted()
                .toArray();
        return late.length == 0 ? Double.NaN : late[(int) (0.99 * late.length)] / 1e6;
    }

    @Override
    public void close() throws IOException {
        for (SocketClient client : clients) {
            client.close();
        }
    }

    private void read(SocketClient client) {
        try (client) {
            while (true) {
                long due = KeyedFeed.dueNanos(client.receive());
                note(new Sample(due, System.nanoTime() - due));
            }
        } catch (IOException closed) {
            return;
        }
    }

    private synchronized void note(Sample sample) {
        samples.add(sample);
    }
}
