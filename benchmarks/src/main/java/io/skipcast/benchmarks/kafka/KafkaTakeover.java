package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Three brokers share a topic's partitions, and one is killed while records flow. */
@Command(
        name = "kafka-takeover",
        description = "How long a killed broker's Kafka partitions stand still.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class KafkaTakeover implements Callable<Integer> {
    private static final int RECORDS_PER_SECOND = 120;
    private static final int SECONDS_EACH = 20;

    @Option(names = "--kills", description = "How many times a broker is killed, each in turn.")
    private int kills = 3;

    @Override
    public Integer call() throws IOException {
        Markdown results = new Markdown("Killed", "Longest pause of a partition, s");
        try (Scratch scratch = new Scratch("kafka-takeover")) {
            try (LocalKafka kafka = new LocalKafka(scratch.path().resolve("kafka")).start();
                    RecordFeed feed = new RecordFeed(kafka, "live", RecordFeed.STAMP_BYTES);
                    ThreeBrokers brokers = new ThreeBrokers(
                            scratch.path(),
                            "kafka.properties.bootstrap.servers=" + kafka.bootstrapServers(),
                            "kafka.in.from=live",
                            "kafka.in.to=live/${partition}")) {
                for (int kill = 0; kill < kills; kill++) {
                    awaitShared(brokers.awaitWhole());
                    results.row(brokers.get(kill).name(), longestPauseSeconds(brokers, kill, feed));
                    brokers.get(kill).start();
                }
            }
            scratch.succeed();
        }
        System.out.println(results);
        return 0;
    }

    private static void awaitShared(ThreeBrokers brokers) {
        Wait.until(
                "each broker to read two partitions",
                () -> IntStream.range(0, 3)
                        .allMatch(i ->
                                brokers.get(i).get("/api/v1/plugins").orElse("").split("\"partition\"", -1).length
                                        == 3));
    }

    private static double longestPauseSeconds(ThreeBrokers brokers, int victim, RecordFeed feed) throws IOException {
        int records = SECONDS_EACH * RECORDS_PER_SECOND;
        try (SocketClient subscriber =
                new SocketClient(brokers.get(victim + 1).mqttPort(), "s", false, 64 << 10).subscribe("live/#", 1)) {
            CompletableFuture<Void> fed = CompletableFuture.runAsync(() -> feed.write(records, RECORDS_PER_SECOND));
            Set<Long> seen = new HashSet<>();
            Map<Integer, Long> lastNanos = new HashMap<>();
            long longest = 0;
            while (seen.size() < records) {
                ByteBuffer value = subscriber.receive();
                int partition = value.getInt(value.position());
                if (seen.add(value.getLong())) {
                    long now = System.nanoTime();
                    Long before = lastNanos.put(partition, now);
                    longest = Math.max(longest, before == null ? 0 : now - before);
                    if (seen.size() == records / 5) {
                        brokers.get(victim).close();
                    }
                }
            }
            fed.join();
            return longest / 1e9;
        }
    }
}
