package io.skipcast.benchmarks.kafka;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Kafka, one broker and its subscribers, all in this JVM. Rounds with and without cursors take turns on the same route. */
@Command(
        name = "cursors",
        description = "Live fan-out from Kafka with and without cursors, and the size of a cursor.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class CursorCost implements Callable<Integer> {
    private static final int PARTITIONS = 12;
    private static final int MANY_PARTITIONS = 256;
    private static final int KEYS = 10_000;

    @Option(names = "--subscribers", description = "MQTT 5 subscribers, each to every record.")
    private int subscribers = 100;

    @Option(names = "--records", description = "Records of 100 bytes in each round.")
    private int records = 50_000;

    @Option(names = "--rounds", description = "Rounds of each kind, after one to warm up.")
    private int rounds = 3;

    @Option(names = "--qos", description = "The subscribers' QoS, 0 or 1.")
    private int qos;

    @Override
    public Integer call() throws Exception {
        if (subscribers < 1
                || subscribers > 200
                || records < 1
                || records > 500_000
                || rounds < 1
                || rounds > 20
                || qos >> 1 != 0) {
            throw new RunFailure("the limits are 200 subscribers, 500,000 records, 20 rounds and QoS 1");
        }
        try (Scratch scratch = new Scratch("cursors");
                LocalKafka kafka = new LocalKafka(scratch.path()).start()) {
            Markdown sizes = new Markdown("Partitions", "Records in the topic", "Characters in a cursor");
            System.out.println(fanOut(kafka, sizes));
            try (KeyedFeed feed = new KeyedFeed(kafka, "wide", MANY_PARTITIONS, KEYS)) {
                feed.write(2 * records * (rounds + 1));
                try (Broker broker = ReplayReader.withReplay(kafka, "wide").start()) {
                    sizes.row(MANY_PARTITIONS, feed.written(), cursorSize(broker));
                }
            }
            System.out.println(sizes);
            scratch.succeed();
        }
        return 0;
    }

    private Markdown fanOut(LocalKafka kafka, Markdown sizes) throws IOException, InterruptedException {
        MeterRegistry meters = new SimpleMeterRegistry();
        double[][] rates = new double[2][rounds];
        try (KeyedFeed feed = new KeyedFeed(kafka, "scores", PARTITIONS, KEYS);
                Broker broker = ReplayReader.withReplay(kafka, "scores")
                        .meterRegistry(meters)
                        // So that no subscriber loses messages, or turns from the live ones to Kafka.
                        .set("limits.client-queue", "1GiB")
                        .set("limits.broker-queues", "1GiB")
                        .start()) {
            for (int round = -1; round < rounds; round++) {
                rates[0][Math.max(0, round)] = deliveriesPerSecond(broker, feed, "scores/#");
                rates[1][Math.max(0, round)] = deliveriesPerSecond(broker, feed, "$with/from=now/scores/#");
            }
            sizes.row(PARTITIONS, feed.written(), cursorSize(broker));
            double replayed =
                    meters.get("skipcast.messages.replayed").functionCounter().count();
            System.out.printf(
                    "%d subscribers at QoS %d, %d partitions. Deliveries that were not live: %.0f%n%n",
                    subscribers, qos, PARTITIONS, replayed);
        }
        Arrays.sort(rates[0]);
        Arrays.sort(rates[1]);
        Markdown table = new Markdown("Subscriptions", "Deliveries/s, median", "Slowest", "Fastest", "Of plain");
        for (int kind = 0; kind < 2; kind++) {
            double median = rates[kind][rounds / 2];
            table.row(
                    kind == 0 ? "Plain" : "With cursors",
                    median,
                    rates[kind][0],
                    rates[kind][rounds - 1],
                    median / rates[0][rounds / 2]);
        }
        return table;
    }

    private double deliveriesPerSecond(Broker broker, KeyedFeed feed, String filter)
            throws IOException, InterruptedException {
        List<SocketClient> clients = new ArrayList<>();
        try {
            for (int i = 0; i < subscribers; i++) {
                clients.add(connect(broker, "s" + i).subscribe(filter, qos));
            }
            // A subscriber shares the live cursor once the broker has heard of every partition.
            deliver(feed, clients, 100 * PARTITIONS);
            long start = System.nanoTime();
            deliver(feed, clients, records);
            return 1e9 * records * subscribers / (System.nanoTime() - start);
        } finally {
            for (SocketClient client : clients) {
                client.close();
            }
        }
    }

    private static void deliver(KeyedFeed feed, List<SocketClient> clients, int count) throws InterruptedException {
        CompletableFuture<Void> written = CompletableFuture.runAsync(() -> feed.write(count));
        Together.each(clients.size(), client -> {
            for (int i = 0; i < count; i++) {
                clients.get(client).receive();
            }
        });
        written.join();
    }

    private static int cursorSize(Broker broker) throws IOException {
        try (SocketClient client = connect(broker, "size").subscribe("$with/from=now/scores/#", 0)) {
            return client.cursor().length();
        }
    }

    private static SocketClient connect(Broker broker, String clientId) throws IOException {
        return new SocketClient(broker.port(Port.MQTT).orElseThrow(), clientId, false, 64 << 10);
    }
}
