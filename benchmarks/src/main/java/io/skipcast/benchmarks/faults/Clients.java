package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import io.skipcast.benchmarks.process.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * The load. Each broker has two crews, each a subscriber and a publisher at QoS 1 and at QoS 2. One crew waits for its
 * broker to come back, so that its session is adopted while offline. The other reconnects to any broker.
 */
final class Clients implements AutoCloseable {
    private static final Duration LAST_DELIVERIES = Duration.ofSeconds(30);

    private final Timeline timeline;
    private final int receiveMaximum;
    private final DeliveryLedger ledger;
    private final List<StockSession> sessions = new ArrayList<>();
    private final List<NumberedPublisher> publishers = new ArrayList<>();
    private final Map<String, DeliveryLedger.Source> sourcesByTopic = new HashMap<>();
    private final Map<Integer, List<NumberedPublisher>> residentsByPort = new HashMap<>();
    private final ScheduledExecutorService pacer = Executors.newSingleThreadScheduledExecutor();

    /** {@code receiveMaximum} is how many messages a broker may have in flight to each client. */
    Clients(Timeline timeline, int receiveMaximum) {
        this.receiveMaximum = receiveMaximum;
        this.timeline = timeline;
        ledger = new DeliveryLedger(timeline::note);
    }

    void start(List<Integer> ports, int messagesPerSecond, Random random) {
        for (int port : ports) {
            List<NumberedPublisher> residents = new ArrayList<>();
            for (int qos = 1; qos <= 2; qos++) {
                residents.add(addPublisher("resident-" + port + "-qos" + qos, qos, () -> port));
                addPublisher("roaming-" + port + "-qos" + qos, qos, roaming(port, ports, random));
            }
            residentsByPort.put(port, residents);
        }
        for (int port : ports) {
            addSubscriber("resident-" + port + "-sub", () -> port, sourcesByTopic.keySet());
            addSubscriber("roaming-" + port + "-sub", roaming(port, ports, random), Set.of("faults/#"));
        }
        long periodNanos = Math.max(1, TimeUnit.SECONDS.toNanos(publishers.size()) / messagesPerSecond);
        pacer.scheduleWithFixedDelay(
                () -> publishers.forEach(NumberedPublisher::publish), 0, periodNanos, TimeUnit.NANOSECONDS);
        awaitProgress();
    }

    /** Waits until every client is connected, and every publisher is being acknowledged. */
    void awaitProgress() {
        awaitProgress(publishers);
        Wait.until("all clients to be connected", () -> sessions.stream().allMatch(StockSession::isConnected));
    }

    void awaitProgressAt(List<Integer> ports) {
        awaitProgress(residents(ports));
    }

    /** The longest that a publisher on these brokers went unacknowledged since the last call. */
    Duration takeLongestStall(List<Integer> ports) {
        Duration longest = residents(ports).stream()
                .map(NumberedPublisher::takeLongestStall)
                .reduce(Duration.ZERO, (a, b) -> Collections.max(List.of(a, b)));
        publishers.forEach(NumberedPublisher::takeLongestStall);
        return longest;
    }

    /** Stops publishing, and gives what is on its way the time to arrive. */
    void finish() {
        pacer.shutdown();
        Wait.within(
                LAST_DELIVERIES,
                () -> pacer.isTerminated()
                        && unanswered() == 0
                        && ledger.totals(1).lost() + ledger.totals(2).lost() == 0);
        ledger.noteLosses();
    }

    DeliveryLedger ledger() {
        return ledger;
    }

    int unanswered() {
        return publishers.stream().mapToInt(NumberedPublisher::unanswered).sum();
    }

    int refused() {
        return publishers.stream().mapToInt(NumberedPublisher::refused).sum();
    }

    int reconnects() {
        return sessions.stream().mapToInt(StockSession::reconnects).sum();
    }

    int sessionsLost() {
        return sessions.stream().mapToInt(StockSession::timesLost).sum();
    }

    @Override
    public void close() {
        pacer.shutdown();
        sessions.forEach(StockSession::close);
    }

    private static IntSupplier roaming(int first, List<Integer> ports, Random random) {
        return IntStream.concat(
                        IntStream.of(first),
                        new Random(random.nextLong()).ints(0, ports.size()).map(ports::get))
                .iterator()::nextInt;
    }

    private static void awaitProgress(List<NumberedPublisher> awaited) {
        List<BooleanSupplier> marks =
                awaited.stream().map(NumberedPublisher::progress).toList();
        for (int i = 0; i < marks.size(); i++) {
            Wait.until("an acknowledgement for " + awaited.get(i), marks.get(i));
        }
    }

    private List<NumberedPublisher> residents(List<Integer> ports) {
        return ports.stream().map(residentsByPort::get).flatMap(List::stream).toList();
    }

    private NumberedPublisher addPublisher(String id, int qos, IntSupplier ports) {
        DeliveryLedger.Source source = new DeliveryLedger.Source(id, qos);
        sourcesByTopic.put(NumberedPublisher.topic(source), source);
        StockSession session = addSession(id, ports);
        session.connect();
        NumberedPublisher publisher = new NumberedPublisher(source, session, ledger, timeline);
        publishers.add(publisher);
        return publisher;
    }

    private void addSubscriber(String id, IntSupplier ports, Set<String> filters) {
        ledger.expect(id);
        StockSession session = addSession(id, ports);
        session.client().publishes(MqttGlobalPublishFilter.ALL, message -> {
            DeliveryLedger.Source source =
                    Objects.requireNonNull(sourcesByTopic.get(message.getTopic().toString()));
            ledger.received(id, source, message.getPayload().orElseThrow().getInt());
        });
        session.connect();
        CompletableFuture<?> subscribed = CompletableFuture.allOf(filters.stream()
                .map(filter -> session.client()
                        .subscribeWith()
                        .topicFilter(filter)
                        .qos(MqttQos.EXACTLY_ONCE)
                        .send())
                .toArray(CompletableFuture[]::new));
        Wait.until(id + " to subscribe", subscribed::isDone);
        subscribed.join();
    }

    private StockSession addSession(String id, IntSupplier ports) {
        StockSession session = new StockSession(id, ports, receiveMaximum, timeline);
        sessions.add(session);
        return session;
    }
}
