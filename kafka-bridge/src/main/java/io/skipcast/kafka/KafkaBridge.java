package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.plugin.HistorySource;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes Kafka's records as MQTT messages, and writes MQTT messages to Kafka, along the routes in the {@code kafka}
 * section of the configuration. Without routes it does nothing. One instance serves one broker.
 *
 * <pre>{@code
 * Broker.builder()
 *         .plugin(new KafkaBridge())
 *         .set("kafka.properties.bootstrap.servers", "127.0.0.1:9092")
 *         .set("kafka.in[0].from", "scores")
 *         .set("kafka.in[0].to", "scores/${key}")
 *         .start();
 * }</pre>
 */
public final class KafkaBridge implements Sink, HistorySource {
    private static final String NAME = "kafka";

    private final Map<String, TopicWriter> writersByTopic = new ConcurrentHashMap<>();
    private final List<RouteReader> readers = new CopyOnWriteArrayList<>();
    private final List<RouteHistory> histories = new CopyOnWriteArrayList<>();
    private final List<RouteWriter> writers = new CopyOnWriteArrayList<>();
    private volatile @Nullable BridgeConfig config;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void configure(ConfigSection section) {
        config = BridgeConfig.read(section);
    }

    @Override
    public List<String> sinkFilters() {
        return config().out().stream().map(route -> route.filter().text()).toList();
    }

    @Override
    public void start(PluginContext context) {
        BridgeConfig config = config();
        ClientProperties clients = config.clients();
        Function<String, TopicWriter> writerOf =
                topic -> writersByTopic.computeIfAbsent(topic, absent -> TopicWriter.start(topic, context, config));
        for (OutRoute route : config.out()) {
            RouteMeters meters = new RouteMeters(context.meterRegistry(), "out", route.name(), clients);
            String deadLetterTopic = route.deadLetterTopic();
            Rejections rejections = new Rejections(
                    route.name(), deadLetterTopic == null ? null : writerOf.apply(deadLetterTopic), meters);
            writers.add(new RouteWriter(route, config.ownRecords(), writerOf.apply(route.topic()), rejections, meters));
        }
        for (InRoute route : config.in()) {
            RouteMeters meters = new RouteMeters(context.meterRegistry(), "in", route.name(), clients);
            String deadLetterTopic = route.deadLetterTopic();
            TopicWriter deadLetters = deadLetterTopic == null ? null : writerOf.apply(deadLetterTopic);
            Rejections rejections = new Rejections(route.name(), deadLetters, meters);
            RecordPublisher publisher = new RecordPublisher(route, config.ownRecords(), context, rejections, meters);
            readers.add(RouteReader.start(route, clients, context, publisher, meters));
            if (route.replay() != null) {
                histories.add(new RouteHistory(route, config, context.broker().name(), meters));
            }
        }
    }

    @Override
    public List<History> histories() {
        return List.copyOf(histories);
    }

    @Override
    public CompletionStage<?> accept(Message message, Origin origin) {
        CompletableFuture<?> all = null;
        for (RouteWriter writer : writers) {
            if (!writer.wants(message.topic())) {
                continue;
            }
            if (origin.isPlugin(NAME)) {
                writer.skipOwn();
            } else {
                CompletableFuture<?> written = writer.write(message, origin);
                all = all == null ? written : CompletableFuture.allOf(all, written);
            }
        }
        return all == null ? CompletableFuture.completedFuture(null) : all;
    }

    @Override
    public void beforeDrain() throws InterruptedException {
        readers.forEach(RouteReader::requestStop);
        for (RouteReader reader : readers) {
            reader.awaitStop();
        }
    }

    @Override
    public void stop() throws InterruptedException {
        try {
            beforeDrain();
        } finally {
            writersByTopic.values().forEach(TopicWriter::requestStop);
            histories.forEach(RouteHistory::close);
        }
        for (TopicWriter writer : writersByTopic.values()) {
            writer.awaitStop();
        }
        readers.clear();
        histories.clear();
        writers.clear();
        writersByTopic.clear();
    }

    @Override
    public Map<String, Object> status() {
        return Map.of(
                "in", readers.stream().map(RouteReader::status).toList(),
                "out", writers.stream().map(RouteWriter::status).toList());
    }

    private BridgeConfig config() {
        return requireNonNull(config, "the broker has not configured the bridge yet");
    }
}
