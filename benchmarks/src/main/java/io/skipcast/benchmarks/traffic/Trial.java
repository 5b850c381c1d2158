package io.skipcast.benchmarks.traffic;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.client.ClientBuilder;
import io.skipcast.client.Message;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import io.skipcast.localkafka.LoopbackPorts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One cluster, seated in one way. In each round a publisher on every broker sends one message to every topic. They are at
 * QoS 0, so that nothing is replicated, and the links carry all that passes between the brokers but Hazelcast's heartbeats.
 */
final class Trial implements AutoCloseable {
    private static final String LINK_BYTES = "skipcast.link.bytes.sent";
    private static final String MOVES = "skipcast.clients.moved";
    private static final int BROKERS = 4;
    private static final int SUBSCRIBERS = 2000;
    private static final int TOPICS = 100;
    private static final int ROUNDS = 25;
    private static final int CONNECTS_AT_ONCE = 200;
    private static final long SEED = 1;
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** Several plans long. */
    private static final Duration CALM = Duration.ofSeconds(10);

    private final Seating seating;
    private final byte[] payload;
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<Broker> brokers = new ArrayList<>();
    private final List<SkipcastClient> publishers = new ArrayList<>();
    private final List<SkipcastClient> subscribers = new ArrayList<>();
    private final List<String> topicBySubscriber = zipfArrivals();
    private final Semaphore deliveries = new Semaphore(0);

    enum Seating {
        ROUND_ROBIN,
        PAPER_COSTS,
        MEASURED_COSTS
    }

    record Result(
            long linkBytes,
            int publishes,
            double brokersPerTopic,
            String subscribersPerBroker,
            double deliveredShare,
            long moves) {}

    Trial(Seating seating, int payloadBytes) {
        this.seating = seating;
        payload = new byte[payloadBytes];
    }

    Result run() throws InterruptedException {
        startBrokers();
        connectClients();
        warmUpUntilNobodyMoves();
        long bytesBefore = count(LINK_BYTES);
        long movesBefore = count(MOVES);
        long delivered = 0;
        for (int round = 0; round < ROUNDS; round++) {
            delivered += publishRound();
        }
        long bytes = count(LINK_BYTES) - bytesBefore;
        List<Optional<String>> seats = seats();
        long topicSeats = IntStream.range(0, SUBSCRIBERS)
                .mapToObj(i -> topicBySubscriber.get(i) + seats.get(i))
                .distinct()
                .count();
        String loads = brokers.stream()
                .map(broker -> String.valueOf(Collections.frequency(seats, Optional.of(address(broker)))))
                .collect(Collectors.joining(", "));
        return new Result(
                bytes,
                ROUNDS * BROKERS * TOPICS,
                (double) topicSeats / TOPICS,
                loads,
                (double) delivered / (ROUNDS * BROKERS * SUBSCRIBERS),
                count(MOVES) - movesBefore);
    }

    @Override
    public void close() {
        publishers.forEach(SkipcastClient::close);
        joinAll(subscribers.stream().map(SkipcastClient::closeAsync).toList());
        brokers.forEach(Broker::close);
    }

    private void startBrokers() {
        int seedPort = LoopbackPorts.next();
        for (int i = 0; i < BROKERS; i++) {
            Broker.Builder builder = Broker.builder()
                    .name("broker-" + i)
                    .meterRegistry(meters)
                    .mqttPort(0)
                    .linkPort(0)
                    .clusterPort(i == 0 ? seedPort : 0)
                    .join("127.0.0.1:" + seedPort)
                    .set("event-loops", "1")
                    .set("cluster.lease", "20s")
                    .set("cluster.eviction-timeout", "30s");
            if (seating == Seating.PAPER_COSTS) {
                builder.set("placement.hop-latency", "1ms").set("placement.subscriber-cost", "1us");
            }
            brokers.add(builder.start());
            brokers.get(i).awaitReady(PATIENCE);
        }
    }

    private void connectClients() {
        brokers.forEach(broker -> publishers.add(client(broker).connect()));
        for (int first = 0; first < SUBSCRIBERS; first += CONNECTS_AT_ONCE) {
            subscribers.addAll(joinAll(IntStream.range(first, first + CONNECTS_AT_ONCE)
                    .mapToObj(this::subscribe)
                    .toList()));
        }
    }

    private CompletionStage<SkipcastClient> subscribe(int index) {
        ClientBuilder builder = client(brokers.get(index % BROKERS))
                .subscribe(topicBySubscriber.get(index), Qos.AT_MOST_ONCE, message -> deliveries.release());
        return (seating == Seating.ROUND_ROBIN ? builder.withoutPlacement() : builder).connectAsync();
    }

    /** Traffic fills the route caches, and gives the brokers costs to measure. It gives up on calm in the end. */
    private void warmUpUntilNobodyMoves() throws InterruptedException {
        long startNanos = System.nanoTime();
        long calmSinceNanos = startNanos;
        while (System.nanoTime() - calmSinceNanos < CALM.toNanos()) {
            List<Optional<String>> before = seats();
            if (publishRound() < BROKERS * SUBSCRIBERS || !seats().equals(before)) {
                calmSinceNanos = System.nanoTime();
            }
            if (calmSinceNanos - startNanos > PATIENCE.toNanos()) {
                System.err.println(seating + ": subscribers were still moving when the count began");
                return;
            }
        }
    }

    /** Gives the number of deliveries, which is short if a subscriber was moving. */
    private int publishRound() throws InterruptedException {
        for (int rank = 1; rank <= TOPICS; rank++) {
            Message message = Message.builder(topic(rank)).payload(payload).build();
            publishers.forEach(publisher -> publisher.publishAsync(message));
        }
        int delivered = 0;
        while (delivered < BROKERS * SUBSCRIBERS && deliveries.tryAcquire(3, TimeUnit.SECONDS)) {
            delivered += 1 + deliveries.drainPermits();
        }
        return delivered;
    }

    private List<Optional<String>> seats() {
        return subscribers.stream().map(SkipcastClient::broker).toList();
    }

    private long count(String counter) {
        return (long) meters.get(counter).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    /** The topic of rank k has a share of 1/k, and subscribers arrive in random order. */
    private static List<String> zipfArrivals() {
        double harmonic =
                IntStream.rangeClosed(1, TOPICS).mapToDouble(rank -> 1.0 / rank).sum();
        List<String> arrivals = new ArrayList<>();
        double share = 0;
        for (int rank = 1; rank <= TOPICS; rank++) {
            share += 1 / (rank * harmonic);
            arrivals.addAll(Collections.nCopies((int) Math.round(share * SUBSCRIBERS) - arrivals.size(), topic(rank)));
        }
        Collections.shuffle(arrivals, new Random(SEED));
        return arrivals;
    }

    private static String topic(int rank) {
        return "scores/" + rank;
    }

    private static ClientBuilder client(Broker broker) {
        return SkipcastClient.builder(address(broker)).timeout(PATIENCE);
    }

    private static String address(Broker broker) {
        return "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
    }

    private static <T> List<T> joinAll(List<CompletionStage<T>> stages) {
        return stages.stream()
                .map(CompletionStage::toCompletableFuture)
                .map(CompletableFuture::join)
                .toList();
    }
}
