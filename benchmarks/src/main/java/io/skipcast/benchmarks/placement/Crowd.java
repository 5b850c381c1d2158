package io.skipcast.benchmarks.placement;

import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.client.ClientBuilder;
import io.skipcast.client.ClientListener;
import io.skipcast.client.Message;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * SDK subscribers of one topic each, and a publisher on every broker, all at QoS 1. A payload holds its publisher, its number
 * in its topic and the time when it was due, so each subscriber checks that it gets every message once and in order.
 */
final class Crowd implements AutoCloseable {
    static final int PAYLOAD_BYTES = 256;
    private static final int CONNECTS_AT_ONCE = 200;
    private static final Duration DELIVERY_PATIENCE = Duration.ofSeconds(30);
    private static final long SEED = 1;

    private final String name;
    private final long[] topicSizes;
    private final Random random = new Random(SEED);
    private final List<SkipcastClient> publishers = new ArrayList<>();
    private final List<SkipcastClient> subscribers = new ArrayList<>();
    private final List<Integer> topicBySubscriber = new ArrayList<>();
    private final Recorder latencyMicros = new Recorder(3);
    private final AtomicLong outstanding = new AtomicLong();
    private final AtomicLong moves = new AtomicLong();
    private final AtomicReference<@Nullable String> fault = new AtomicReference<>();
    private int rounds;

    /** What some rounds of publishing came to. Each delivery is one value of the histogram. */
    record Window(long publishes, Histogram latencyMicros, long moves) {}

    /** The topics are under {@code name}. */
    Crowd(String name, long[] topicSizes) {
        this.name = name;
        this.topicSizes = topicSizes;
        for (int topic = 0; topic < topicSizes.length; topic++) {
            topicBySubscriber.addAll(Collections.nCopies((int) topicSizes[topic], topic));
        }
        Collections.shuffle(topicBySubscriber, random);
    }

    /** Subscribers arrive in random order, and dial the brokers in turn. Unless they are placed, they stay there. */
    void connect(List<String> brokers, boolean placed) {
        brokers.forEach(broker -> publishers.add(client(broker).connect()));
        for (int first = 0; first < topicBySubscriber.size(); first += CONNECTS_AT_ONCE) {
            subscribers.addAll(joinAll(IntStream.range(
                            first, Math.min(first + CONNECTS_AT_ONCE, topicBySubscriber.size()))
                    .mapToObj(i -> subscribe(brokers.get(i % brokers.size()), topicBySubscriber.get(i), placed))
                    .toList()));
        }
    }

    /**
     * Publishes at a steady rate for about this long, and waits for every delivery. A round has one message for each topic,
     * in random order, and the topic's next one comes from the next broker.
     */
    Window publish(int perSecond, double seconds) {
        long movesBefore = moves.get();
        List<Integer> order = IntStream.range(0, topicSizes.length).boxed().collect(Collectors.toList());
        long startNanos = System.nanoTime();
        long sent = 0;
        do {
            Collections.shuffle(order, random);
            for (int topic : order) {
                send(topic, startNanos + sent++ * 1_000_000_000 / perSecond);
            }
            rounds++;
        } while (sent < perSecond * seconds);
        awaitDeliveries();
        return new Window(sent, latencyMicros.getIntervalHistogram(), moves.get() - movesBefore);
    }

    double brokersPerTopic() {
        long seats = IntStream.range(0, subscribers.size())
                .mapToObj(i ->
                        List.of(topicBySubscriber.get(i), subscribers.get(i).broker()))
                .distinct()
                .count();
        return (double) seats
                / LongStream.of(topicSizes).filter(size -> size > 0).count();
    }

    /** Ends the sessions too, so that the next crowd has the cluster to itself. */
    @Override
    public void close() {
        publishers.forEach(SkipcastClient::close);
        joinAll(subscribers.stream().map(SkipcastClient::closeAsync).toList());
    }

    private CompletionStage<SkipcastClient> subscribe(String broker, int topic, boolean placed) {
        Subscriber subscriber = new Subscriber(topic);
        ClientBuilder builder =
                client(broker).listener(subscriber).subscribe(topicName(topic), Qos.AT_LEAST_ONCE, subscriber::check);
        return (placed ? builder : builder.withoutPlacement()).connectAsync();
    }

    private void send(int topic, long dueNanos) {
        int publisher = (topic + rounds) % publishers.size();
        byte[] payload = ByteBuffer.allocate(PAYLOAD_BYTES)
                .putInt(publisher)
                .putInt(rounds / publishers.size())
                .putLong(dueNanos)
                .array();
        Message message = Message.builder(topicName(topic))
                .payload(payload)
                .qos(Qos.AT_LEAST_ONCE)
                .build();
        outstanding.addAndGet(topicSizes[topic]);
        Wait.hold(Duration.ofNanos(dueNanos - System.nanoTime()));
        publishers.get(publisher).publishAsync(message).whenComplete((done, failure) -> {
            if (failure != null) {
                fault.compareAndSet(null, "a publish failed: " + failure);
            }
        });
    }

    private void awaitDeliveries() {
        if (!Wait.within(DELIVERY_PATIENCE, () -> outstanding.get() == 0 || fault.get() != null)) {
            fault.compareAndSet(null, outstanding.get() + " deliveries never came");
        }
        String found = fault.get();
        if (found != null) {
            throw new RunFailure(found);
        }
    }

    private String topicName(int topic) {
        return name + "/" + topic;
    }

    private static ClientBuilder client(String broker) {
        return SkipcastClient.builder(broker).timeout(Wait.PATIENCE);
    }

    private static <T> List<T> joinAll(List<CompletionStage<T>> stages) {
        return stages.stream()
                .map(CompletionStage::toCompletableFuture)
                .map(CompletableFuture::join)
                .toList();
    }

    private final class Subscriber implements ClientListener {
        private final String topic;
        private final int[] nextByPublisher = new int[publishers.size()];

        Subscriber(int topic) {
            this.topic = topicName(topic);
        }

        void check(Message message) {
            ByteBuffer payload = ByteBuffer.wrap(message.payload());
            int expected = nextByPublisher[payload.getInt()]++;
            int number = payload.getInt();
            if (number != expected || !message.topic().equals(topic)) {
                fault.compareAndSet(
                        null,
                        "message %d of %s came in place of message %d of %s"
                                .formatted(number, message.topic(), expected, topic));
                return;
            }
            latencyMicros.recordValue((System.nanoTime() - payload.getLong()) / 1_000);
            outstanding.decrementAndGet();
        }

        @Override
        public void onMoved(String broker) {
            moves.incrementAndGet();
        }
    }
}
