package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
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
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The load. Each broker has two crews, each a subscriber and a publisher at QoS 1 and at QoS 2. One crew waits for its
 * broker to come back, so that its session is adopted while offline. The other reconnects to any broker. One more
 * subscriber is absent from before the first message until after the last fault.
 */
final class Clients implements AutoCloseable {
    private static final Duration LAST_DELIVERIES = Duration.ofSeconds(30);
    private static final String ALL_TOPICS = "faults/#";
    private static final String ABSENTEE = "absentee";

    private final Timeline timeline;
    private final int receiveMaximum;
    private final Backlog backlog;
    private final DeliveryLedger ledger;
    private final List<StockSession> sessions = new ArrayList<>();
    private final List<NumberedPublisher> publishers = new ArrayList<>();
    private final Map<String, DeliveryLedger.Source> sourcesByTopic = new HashMap<>();
    private final Map<InetSocketAddress, List<NumberedPublisher>> residentsByBroker = new HashMap<>();
    private final ScheduledExecutorService pacer = Executors.newSingleThreadScheduledExecutor();

    /** {@code receiveMaximum} is how many messages a broker may have in flight to each client. */
    Clients(Timeline timeline, int receiveMaximum, Backlog backlog) {
        this.backlog = backlog;
        this.receiveMaximum = receiveMaximum;
        this.timeline = timeline;
        ledger = new DeliveryLedger(timeline::note);
    }

    void start(List<InetSocketAddress> brokers, int messagesPerSecond, Random random) {
        for (InetSocketAddress broker : brokers) {
            int port = broker.getPort();
            List<NumberedPublisher> residents = new ArrayList<>();
            for (int qos = 1; qos <= 2; qos++) {
                residents.add(addPublisher("resident-" + port + "-qos" + qos, qos, () -> broker));
                addPublisher("roaming-" + port + "-qos" + qos, qos, roaming(broker, brokers, random));
            }
            residentsByBroker.put(broker, residents);
        }
        for (InetSocketAddress broker : brokers) {
            int port = broker.getPort();
            addSubscriber("resident-" + port + "-sub", () -> broker, sourcesByTopic.keySet());
            addSubscriber("roaming-" + port + "-sub", roaming(broker, brokers, random), Set.of(ALL_TOPICS));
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

    void awaitProgressAt(List<InetSocketAddress> brokers) {
        awaitProgress(residents(brokers));
    }

    /** The longest that a publisher on these brokers went unacknowledged since the last call. */
    Duration takeLongestStall(List<InetSocketAddress> brokers) {
        Duration longest = residents(brokers).stream()
                .map(NumberedPublisher::takeLongestStall)
                .reduce(Duration.ZERO, (a, b) -> Collections.max(List.of(a, b)));
        publishers.forEach(NumberedPublisher::takeLongestStall);
        return longest;
    }

    /** Subscribes a persistent session to the backlog and to all the load, and leaves it offline. Call it before {@link #start}. */
    void leaveAbsentee(InetSocketAddress broker) throws IOException {
        new SocketClient(broker, ABSENTEE, true, 1 << 10)
                .subscribe(List.of(Backlog.TOPIC, ALL_TOPICS), 2)
                .disconnect();
    }

    void recallAbsentee(InetSocketAddress broker) {
        ledger.expect(ABSENTEE);
        listen(ABSENTEE, () -> broker);
    }

    /** Stops publishing, and waits for what is on its way for as long as any of it arrives. */
    void finish() {
        pacer.shutdown();
        BooleanSupplier allArrived = () -> pacer.isTerminated()
                && unanswered() == 0
                && backlog.isWhole()
                && ledger.totals(1).lost() + ledger.totals(2).lost() == 0;
        long before;
        do {
            before = arrivals();
        } while (!Wait.within(LAST_DELIVERIES, allArrived) && arrivals() > before);
        ledger.noteLosses();
    }

    Backlog backlog() {
        return backlog;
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

    private long arrivals() {
        return ledger.totals(1).delivered() + ledger.totals(2).delivered() + backlog.arrivals();
    }

    private static Supplier<InetSocketAddress> roaming(
            InetSocketAddress first, List<InetSocketAddress> brokers, Random random) {
        Stream<InetSocketAddress> later =
                new Random(random.nextLong()).ints(0, brokers.size()).mapToObj(brokers::get);
        return Stream.concat(Stream.of(first), later).iterator()::next;
    }

    private static void awaitProgress(List<NumberedPublisher> awaited) {
        List<BooleanSupplier> marks =
                awaited.stream().map(NumberedPublisher::progress).toList();
        for (int i = 0; i < marks.size(); i++) {
            Wait.until("an acknowledgement for " + awaited.get(i), marks.get(i));
        }
    }

    private List<NumberedPublisher> residents(List<InetSocketAddress> brokers) {
        return brokers.stream()
                .map(residentsByBroker::get)
                .flatMap(List::stream)
                .toList();
    }

    private NumberedPublisher addPublisher(String id, int qos, Supplier<InetSocketAddress> brokers) {
        DeliveryLedger.Source source = new DeliveryLedger.Source(id, qos);
        sourcesByTopic.put(NumberedPublisher.topic(source), source);
        StockSession session = addSession(id, brokers);
        session.connect();
        NumberedPublisher publisher = new NumberedPublisher(source, session, ledger, timeline);
        publishers.add(publisher);
        return publisher;
    }

    private void addSubscriber(String id, Supplier<InetSocketAddress> brokers, Set<String> filters) {
        ledger.expect(id);
        StockSession session = listen(id, brokers);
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

    private StockSession listen(String id, Supplier<InetSocketAddress> brokers) {
        StockSession session = addSession(id, brokers);
        session.client().publishes(MqttGlobalPublishFilter.ALL, message -> {
            String topic = message.getTopic().toString();
            ByteBuffer payload = message.getPayload().orElseThrow();
            if (topic.equals(Backlog.TOPIC)) {
                backlog.received(payload);
            } else {
                ledger.received(id, Objects.requireNonNull(sourcesByTopic.get(topic)), payload.getInt());
            }
        });
        session.connect();
        return session;
    }

    private StockSession addSession(String id, Supplier<InetSocketAddress> brokers) {
        StockSession session = new StockSession(id, brokers, receiveMaximum, timeline);
        sessions.add(session);
        return session;
    }
}
