package io.skipcast.benchmarks.speed;

import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.server.bench.Result;
import io.skipcast.server.bench.Usage;
import io.skipcast.server.chart.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Clients, sessions and filters that come and go, never to return, must leave nothing behind. */
@Command(name = "soak", description = "Churn connections and subscriptions on three brokers, and watch their memory.")
public final class Soak extends Scenario {
    private static final int SAMPLES = 12;
    private static final int FILTERS_PER_ROUND = 100;

    /** More growth than this, from the second quarter of the run to the last, is a leak. */
    private static final double TOLERATED_GROWTH = 1.2;

    private static final List<String> WORKLOADS = List.of(
            "-p 50 -s 300 -t 3000 -q 1",
            "-p 20 -s 200 -t 400 -q 1 -k",
            "-p 100 -s 10 -t 500 -f",
            "-p 20 -s 100 -t 20 -q 2 -k");

    private record Sample(double minutes, double[] heapMebibytes, double residentMebibytes) {
        double totalHeapMebibytes() {
            return DoubleStream.of(heapMebibytes).sum();
        }
    }

    @Option(names = "--minutes", description = "How long to churn.")
    private double minutes = 20;

    private final List<Sample> samples = new ArrayList<>();
    private long connections;
    private long subscriptions;
    private long deliveries;
    private int rounds;

    public Soak() {
        super("512m");
    }

    @Override
    void validate() {
        require(minutes > 0, "--minutes is positive");
    }

    @Override
    String measure(Lab lab) throws IOException {
        Deployment cluster = lab.skipcast(3);
        Mqtt5BlockingClient resident = Mqtt5Client.builder()
                .serverAddress(Ports.address(cluster.ports().get(0)))
                .buildBlocking();
        resident.connect();
        Markdown table = new Markdown(
                "Minutes", "Connections", "Subscriptions", "Deliveries", "Live heap, MiB", "Resident, MiB");
        long startNanos = System.nanoTime();
        for (double elapsed = 0; elapsed < minutes; ) {
            churn(cluster, resident);
            elapsed = (System.nanoTime() - startNanos) / 60e9;
            if (elapsed >= minutes * (samples.size() + 1) / SAMPLES || elapsed >= minutes) {
                Sample sample = sample(lab, cluster, elapsed);
                samples.add(sample);
                table.row(
                        elapsed,
                        connections,
                        subscriptions,
                        deliveries,
                        sample.totalHeapMebibytes(),
                        sample.residentMebibytes);
                progress(String.format(Locale.ROOT, "%.1f min: %.1f MiB live", elapsed, sample.totalHeapMebibytes()));
            }
        }
        resident.disconnect();
        Files.writeString(out.resolve("soak.svg"), chart());
        return table + "\nMemory is of the three brokers together. " + verdict() + "\n";
    }

    /** Every load has new client ids and topics. The resident changes its filters without ever disconnecting. */
    private void churn(Deployment cluster, Mqtt5BlockingClient resident) throws IOException {
        for (String flags : WORKLOADS) {
            Result result = checked(cluster, flags, cluster.run(flags + " -r 2000 -W 0 -d 0.5 -D 30"));
            connections += result.setup().connections();
            subscriptions += result.setup().subscriptions();
            deliveries += result.delivered();
        }
        for (int i = 0; i < FILTERS_PER_ROUND; i++, subscriptions++) {
            String filter = "soak/" + rounds + "/" + i + (i % 2 == 0 ? "/#" : "");
            resident.subscribeWith().topicFilter(filter).send();
            resident.unsubscribeWith().topicFilter(filter).send();
        }
        rounds++;
    }

    private static Sample sample(Lab lab, Deployment cluster, double elapsed) throws IOException {
        double[] heaps = new double[cluster.processes().size()];
        for (int i = 0; i < heaps.length; i++) {
            heaps[i] = lab.liveHeapBytes(cluster.processes().get(i)) / 0x1p20;
        }
        return new Sample(elapsed, heaps, Usage.residentBytes(cluster.pids()).orElse(0) / 0x1p20);
    }

    private String verdict() {
        if (samples.size() < SAMPLES) {
            return "The run was too short to judge.";
        }
        double early = medianHeap(samples.subList(SAMPLES / 4, SAMPLES / 2));
        double late = medianHeap(samples.subList(SAMPLES * 3 / 4, samples.size()));
        if (late > early * TOLERATED_GROWTH) {
            fail("The live heap grew by more than a fifth.");
        }
        return "The live heap of the last quarter is " + ratio(late, early) + " that of the second.";
    }

    private static double medianHeap(List<Sample> part) {
        Figures heap = new Figures();
        part.forEach(sample -> heap.add(sample.totalHeapMebibytes()));
        return heap.median();
    }

    private String chart() {
        Chart chart =
                new Chart("Live heap after a full collection").x("minutes").y("MiB");
        double[] times = samples.stream().mapToDouble(Sample::minutes).toArray();
        IntStream.range(0, 3)
                .forEach(i -> chart.line(
                        "b" + (i + 1),
                        times,
                        samples.stream()
                                .mapToDouble(sample -> sample.heapMebibytes[i])
                                .toArray()));
        return Chart.svg("Connection and subscription churn", 1, chart);
    }
}
