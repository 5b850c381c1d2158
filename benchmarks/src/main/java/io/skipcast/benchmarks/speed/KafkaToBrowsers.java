package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One Kafka topic to many pages. Both servers read it throughout, and take turns to have the subscribers. */
@Command(name = "browsers", description = "Kafka to WebSocket and SSE subscribers, beside Centrifugo.")
public final class KafkaToBrowsers extends Scenario {
    static final String TOPIC = "scores";

    @Option(names = "--subscribers", description = "How many get every record.")
    private int subscribers = 1_000;

    @Option(
            names = "--burst",
            split = ",",
            paramLabel = "RECORDS",
            description = "Records that are written together, once all subscribers have the last. Each size is a row.")
    private List<Integer> bursts = List.of(100, 1);

    @Option(names = "--centrifugo", paramLabel = "FILE", description = "The program, if it is not on the PATH.")
    private @Nullable Path program;

    /** A server, and how a page subscribes to it. */
    private record Entrant(String name, List<Long> pids, int port, Greeting webSocket, Greeting sse) {
        Greeting greeting(boolean overWebSocket) {
            return overWebSocket ? webSocket : sse;
        }
    }

    public KafkaToBrowsers() {
        super("1g");
    }

    @Override
    void validate() {
        require(subscribers >= 1 && subscribers <= 10_000, "--subscribers is from 1 to 10,000");
        require(bursts.stream().allMatch(burst -> burst >= 1 && burst <= 1_000), "--burst is from 1 to 1,000");
    }

    @Override
    String measure(Lab lab) throws IOException {
        try (LocalKafka kafka = new LocalKafka(lab.newFolder("kafka")).start();
                Producer<byte[], byte[]> producer = producer(kafka)) {
            kafka.createTopic(TOPIC, 1);
            List<Entrant> entrants = new ArrayList<>(List.of(skipcast(lab, kafka)));
            Optional<String> peer = Optional.ofNullable(program)
                    .map(path -> path.toAbsolutePath().toString())
                    .or(() -> Child.find("centrifugo"));
            if (peer.isPresent()) {
                Centrifugo centrifugo = Centrifugo.start(lab, peer.get(), kafka.bootstrapServers());
                entrants.add(new Entrant(
                        "Centrifugo",
                        List.of(centrifugo.process().pid()),
                        centrifugo.port(),
                        Centrifugo.WEBSOCKET,
                        Centrifugo.SSE));
            }
            warmUp(entrants.get(0), producer);
            Markdown table = new Markdown("Transport", "Records at a time", "Skipcast", "Centrifugo", "Ratio");
            for (int burst : bursts) {
                addRow(table, entrants, true, burst, producer);
                addRow(table, entrants, false, burst, producer);
            }
            return "Kafka to %s subscribers, in %s.%s\n\n%s"
                    .formatted(
                            Markdown.show(subscribers),
                            THROUGHPUT,
                            peer.isPresent() ? "" : " Centrifugo was not found, and is left out.",
                            table);
        }
    }

    private static Entrant skipcast(Lab lab, LocalKafka kafka) throws IOException {
        Deployment broker = lab.skipcast(
                1,
                "kafka.properties.bootstrap.servers=" + kafka.bootstrapServers(),
                "kafka.in[0].from=" + TOPIC,
                "kafka.in[0].to=" + TOPIC);
        return new Entrant(
                broker.name(),
                broker.pids(),
                broker.brokers().get(0).websocketPort(),
                Greeting.mqtt(TOPIC),
                Greeting.sse("/sse?topic=" + TOPIC));
    }

    /** Until its compilers are all but done. */
    private void warmUp(Entrant jvm, Producer<byte[], byte[]> producer) throws IOException {
        long startNanos = System.nanoTime();
        double compilerShare = 1;
        while (compilerShare > 0.1 && System.nanoTime() - startNanos < warmUpSeconds * 1e9) {
            double compilersBefore = Compilers.cpuSeconds(jvm.pids);
            double allBefore = Usage.cpuSeconds(jvm.pids);
            run(jvm, true, bursts.get(0), producer);
            run(jvm, false, bursts.get(0), producer);
            compilerShare =
                    (Compilers.cpuSeconds(jvm.pids) - compilersBefore) / (Usage.cpuSeconds(jvm.pids) - allBefore);
        }
    }

    private void addRow(
            Markdown table, List<Entrant> entrants, boolean webSocket, int burst, Producer<byte[], byte[]> producer)
            throws IOException {
        List<Figures> figures = entrants.stream().map(entrant -> new Figures()).toList();
        for (int round = 0; round < repeats; round++) {
            for (int i = 0; i < entrants.size(); i++) {
                figures.get(i).add(run(entrants.get(i), webSocket, burst, producer));
            }
        }
        boolean alone = figures.size() == 1;
        table.row(
                webSocket ? "WebSocket" : "SSE",
                burst,
                figures.get(0),
                alone ? "" : figures.get(1),
                alone ? "" : ratio(figures.get(0).median(), figures.get(1).median()));
    }

    private double run(Entrant entrant, boolean webSocket, int burst, Producer<byte[], byte[]> producer)
            throws IOException {
        try (Pages pages = new Pages(entrant.name, value -> producer.send(record(value)))) {
            pages.open(entrant.port, entrant.greeting(webSocket), subscribers);
            pages.feed(burst, seconds / 2);
            double cpuBefore = Usage.cpuSeconds(entrant.pids);
            long deliveries = pages.feed(burst, seconds);
            double figure = deliveries / (Usage.cpuSeconds(entrant.pids) - cpuBefore) / 1e3;
            progress(String.format(
                    Locale.ROOT,
                    "%-10s %-9s %4d at a time: %,11d deliveries, %,7.0f k per CPU-s",
                    entrant.name,
                    webSocket ? "WebSocket" : "SSE",
                    burst,
                    deliveries,
                    figure));
            return figure;
        }
    }

    private static ProducerRecord<byte[], byte[]> record(String value) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(TOPIC, value.getBytes(UTF_8));
        record.headers().add(Centrifugo.CHANNELS_HEADER, TOPIC.getBytes(UTF_8));
        return record;
    }

    private static Producer<byte[], byte[]> producer(LocalKafka kafka) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false"),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }
}
