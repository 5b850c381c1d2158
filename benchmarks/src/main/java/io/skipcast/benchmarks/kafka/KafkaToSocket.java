package io.skipcast.benchmarks.kafka;

import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Kafka, one broker with the bridge, and one MQTT 5 subscriber on a socket, all in this JVM. For throughput the readers
 * take turns at the same backlog. For latency they read the same paced records at once.
 */
@Command(
        name = "kafka",
        description = "Kafka-to-socket throughput and latency, live and replayed, beside a plain consumer.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class KafkaToSocket implements Callable<Integer> {
    private static final List<String> NAMES =
            List.of("plain KafkaConsumer", "bridge, QoS 0", "bridge, QoS 1", "replay, QoS 0", "replay, QoS 1");

    @Option(names = "--records", description = "Records in the backlog.")
    private int records = 1_000_000;

    @Option(names = "--bytes", description = "Size of a record's value.")
    private int bytes = 100;

    @Option(names = "--rounds", description = "Passes over the backlog that are measured.")
    private int rounds = 3;

    @Option(
            names = "--warm-up-rounds",
            description = "Passes before those. Until about the fourth, the JIT compiler takes most of a core.")
    private int warmUpRounds = 4;

    @Option(names = "--rate", description = "Records a second while latency is measured.")
    private int rate = 2000;

    @Option(names = "--seconds", description = "How long latency is measured.")
    private int seconds = 10;

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A broker setting, such as kafka.in.user-properties=false.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        boolean sizeFits = records >= 10_000
                && bytes >= RecordFeed.STAMP_BYTES
                && bytes <= 100_000
                && (long) records * bytes <= 2L << 30;
        boolean roundsFit = rounds >= 1 && rounds <= 20 && warmUpRounds >= 0 && warmUpRounds <= 20;
        if (!sizeFits || !roundsFit || rate < 1 || rate > 100_000 || seconds < 1 || seconds > 60) {
            System.err.println(
                    "Limits: 10,000 records or more, of 16 to 100,000 bytes, 2 GiB in all; 20 rounds; 100,000 a second; 60 s.");
            return 2;
        }
        Path directory = Files.createTempDirectory("skipcast-kafka-benchmark");
        try (LocalKafka kafka = new LocalKafka(directory).start()) {
            ReaderTally[][] passes = throughput(kafka);
            print(passes, latency(kafka));
            return 0;
        } finally {
            Utils.delete(directory.toFile());
        }
    }

    /** Each reader's tally of each round. The first round overwrites the warm-up. */
    private ReaderTally[][] throughput(LocalKafka kafka) throws Exception {
        try (RecordFeed feed = new RecordFeed(kafka, "backlog", bytes)) {
            feed.write(records, 0);
        }
        ReaderTally[][] passes = new ReaderTally[NAMES.size()][rounds];
        for (int round = -warmUpRounds; round < rounds; round++) {
            for (int which = 0; which < NAMES.size(); which++) {
                ReaderTally tally = new ReaderTally(records, 0);
                try (Reader reader = open(which, kafka, "backlog")) {
                    reader.read(tally);
                }
                passes[which][Math.max(round, 0)] = tally;
                System.err.printf(
                        Locale.ROOT,
                        "%s, %s: %,.0f records/s%n",
                        round < 0 ? "warm-up" : "round " + (round + 1),
                        NAMES.get(which),
                        tally.perSecond());
            }
        }
        return passes;
    }

    private List<ReaderTally> latency(LocalKafka kafka) throws Exception {
        int warmUp = 3 * rate;
        int measured = seconds * rate;
        List<ReaderTally> tallies = new ArrayList<>();
        List<Future<?>> readings = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RecordFeed feed = new RecordFeed(kafka, "live", bytes)) {
            for (int which = 0; which < NAMES.size(); which++) {
                ReaderTally tally = new ReaderTally(1 + warmUp + measured, measured);
                Reader reader = open(which, kafka, "live");
                tallies.add(tally);
                readings.add(threads.submit(() -> {
                    try (reader) {
                        reader.read(tally);
                        // Closing takes time from the readers that are still at work.
                        threads.awaitTermination(1, TimeUnit.SECONDS);
                    }
                    return tally;
                }));
            }
            feed.write(1, 0);
            for (ReaderTally tally : tallies) {
                tally.awaitFirst();
            }
            feed.write(warmUp + measured, rate);
            for (Future<?> reading : readings) {
                reading.get();
            }
        } finally {
            threads.shutdownNow();
        }
        return tallies;
    }

    private Reader open(int which, LocalKafka kafka, String topic) throws IOException {
        return switch (which) {
            case 0 -> new PlainReader(kafka, topic);
            case 1, 2 -> new BridgeReader(kafka, topic, which - 1, settings);
            default -> new ReplayReader(kafka, topic, which - 3, settings);
        };
    }

    private void print(ReaderTally[][] passes, List<ReaderTally> latencies) {
        System.out.printf(
                Locale.ROOT,
                "%,d records of %d bytes in %d partitions, median of %d rounds; latency at %,d records/s; %d cores, Java %s%n%n",
                records,
                bytes,
                RecordFeed.PARTITIONS,
                rounds,
                rate,
                Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        System.out.println(
                "| Reader | Records/s | Slowest to fastest | Of plain | CPU us/record | p50 ms | p99 ms | Max ms |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (int which = 0; which < NAMES.size(); which++) {
            double[] rates = sorted(passes[which], ReaderTally::perSecond);
            ReaderTally latency = latencies.get(which);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.0f | %,.0f to %,.0f | %.2f | %.2f | %.2f | %.2f | %.2f |%n",
                    NAMES.get(which),
                    median(rates),
                    rates[0],
                    rates[rounds - 1],
                    median(rates) / median(sorted(passes[0], ReaderTally::perSecond)),
                    median(sorted(passes[which], ReaderTally::cpuMicrosEach)),
                    latency.millisAt(0.5),
                    latency.millisAt(0.99),
                    latency.millisAt(1));
        }
    }

    private static double[] sorted(ReaderTally[] tallies, ToDoubleFunction<ReaderTally> figure) {
        return Arrays.stream(tallies).mapToDouble(figure).sorted().toArray();
    }

    private static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
