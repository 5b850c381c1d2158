package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.History;
import io.skipcast.broker.plugin.HistorySource;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions with cursors, on a broker whose history is at QoS 0 and can be made to fail. */
class CursorTest {
    private static final int RECORDS = 300;
    private static final int RECORD_BYTES = 1000;
    private static final List<Integer> ALL = IntStream.range(0, RECORDS).boxed().toList();

    private final AtomicBoolean gapOnce = new AtomicBoolean();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final Broker broker =
            Fixtures.broker(0).plugin(new Source()).meterRegistry(meters).start();
    private final List<Integer> heard = new CopyOnWriteArrayList<>();

    private final class Source implements HistorySource, History {
        @Override
        public String name() {
            return "numbers";
        }

        @Override
        public List<History> histories() {
            return List.of(this);
        }

        @Override
        public Duration reach() {
            return Duration.ofHours(1);
        }

        @Override
        public boolean covers(String filter) {
            return filter.equals("numbers");
        }

        @Override
        public Map<Partition, Range> ranges() {
            return Map.of(new Partition("log", 0), new Range(0, RECORDS));
        }

        @Override
        public Map<Partition, Long> offsetsAt(Instant time, List<Partition> partitions) {
            return Map.of(partitions.get(0), 0L);
        }

        @Override
        public Batch read(Partition partition, long from) {
            if (from > 0 && gapOnce.getAndSet(false)) {
                throw new GapException("the log was cut back");
            }
            long next = Math.min(RECORDS, from + 100);
            return new Batch(
                    LongStream.range(from, next)
                            .mapToObj(offset -> new Entry(
                                    offset,
                                    io.skipcast.broker.Message.builder("numbers")
                                            .text(("%" + RECORD_BYTES + "d").formatted(offset))
                                            .userProperty("odd", Long.toString(offset % 2))
                                            .qos(io.skipcast.broker.Qos.AT_MOST_ONCE)
                                            .build()))
                            .toList(),
                    next);
        }
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    @Test
    void aSlowHandlerPausesAReplayAndMissesNothing() {
        List<Acknowledgement> open = new CopyOnWriteArrayList<>();
        AtomicBoolean slow = new AtomicBoolean(true);
        CompletableFuture<Message> marker = new CompletableFuture<>();
        try (SkipcastClient client = client(address(broker))
                .receiveBuffer(50 * RECORD_BYTES)
                .subscribe("marker", Qos.AT_MOST_ONCE, marker::complete)
                .connect()) {
            client.subscribe("numbers", new SubscribeOptions().from(From.earliest()), message -> {
                hear(message);
                if (slow.get()) {
                    open.add(message.acknowledgeLater());
                }
            });
            eventually()
                    .until(() -> meters.get("skipcast.replays.finished")
                                    .functionCounter()
                                    .count()
                            > 0);
            client.publish("marker", new byte[1], Qos.AT_MOST_ONCE);
            join(marker);
            assertThat(heard).hasSizeBetween(1, 50);

            slow.set(false);
            open.forEach(Acknowledgement::acknowledge);
            awaitAll();
            assertThat(client.dropped()).isZero();
        }
    }

    @Test
    void aConditionHoldsThroughThePausesOfAReplay() {
        try (SkipcastClient client =
                client(address(broker)).receiveBuffer(20 * RECORD_BYTES).connect()) {
            client.subscribe(
                    "numbers", new SubscribeOptions().from(From.earliest()).where("header.odd = 1"), this::hear);
            eventually().until(() -> heard.contains(RECORDS - 1));
            assertThat(heard)
                    .isEqualTo(ALL.stream().filter(number -> number % 2 == 1).toList());
        }
    }

    @Test
    void aHandlerThatFailsIsCalledAgain() {
        AtomicInteger calls = new AtomicInteger();
        try (SkipcastClient client = client(address(broker)).connect()) {
            client.subscribe("numbers", new SubscribeOptions().from(From.earliest()), message -> {
                if (calls.incrementAndGet() == 7) {
                    throw new IllegalStateException("the database is down");
                }
                hear(message);
            });
            awaitAll();
        }
    }

    @Test
    void aGapThatEndsTheConnectionIsToldThoughTheCursorIsAcceptedAgain() {
        List<String> gaps = new CopyOnWriteArrayList<>();
        gapOnce.set(true);
        ClientListener listener = new ClientListener() {
            @Override
            public void onGap(String filter, String reason) {
                gaps.add(filter + ": " + reason);
            }
        };
        try (SkipcastClient client = client(address(broker)).listener(listener).connect()) {
            client.subscribe("numbers", new SubscribeOptions().from(From.earliest()), this::hear);
            awaitAll();
            assertThat(gaps).containsExactly("numbers: the log was cut back");
        }
    }

    @Test
    void whatASessionKeptForAnOrdinarySubscriptionIsHandledThoughItsFilterNowHasACursor() {
        Supplier<ClientBuilder> durable = () -> client(address(broker))
                .clientId("reader")
                .sessionExpiry(Duration.ofHours(1))
                .receiveWindow(4);
        durable.get()
                .subscribe("numbers", Qos.AT_LEAST_ONCE, this::hear)
                .connect()
                .close();
        List<Integer> kept = ALL.subList(0, 20);
        kept.forEach(number -> join(
                broker.publish("numbers", number.toString().getBytes(UTF_8), io.skipcast.broker.Qos.AT_LEAST_ONCE)));
        try (SkipcastClient client = durable.get()
                .subscribe("numbers", new SubscribeOptions().from(From.now()), this::hear)
                .connect()) {
            eventually().until(() -> heard.contains(19));
            assertThat(heard).isEqualTo(kept);
        }
    }

    @Test
    void whatTheLibrarySubscribesToAfterALostSessionIsPassedOver() {
        Subscriptions subscriptions =
                new Subscriptions(Mqtt5Client.builder().buildAsync(), event -> {}, Runnable::run, 1);
        subscriptions.add(new Subscriptions.Entry("numbers", new SubscribeOptions().from(From.now()), this::hear));
        Message plain = Fixtures.message("numbers", 1, Qos.AT_LEAST_ONCE);
        subscriptions.resume(true);
        assertThat(subscriptions.claim(plain.packet())).isNull();
        subscriptions.resume(false);
        assertThat(subscriptions.claim(plain.packet()).handled()).isNull();
    }

    @Test
    void eachClientOfABuilderStartsFromTheCursorThatIsStoredThen(@TempDir Path folder) {
        ClientBuilder builder = client(address(broker))
                .subscribe(
                        "numbers",
                        new SubscribeOptions().from(From.earliest().keptIn(CursorStore.file(folder.resolve("cursor")))),
                        this::hear);
        try (SkipcastClient first = builder.connect()) {
            awaitAll();
        }
        heard.clear();
        try (SkipcastClient second = builder.connect()) {
            // A client's message would overtake a replay.
            eventually()
                    .until(() -> meters.get("skipcast.replays.finished")
                                    .functionCounter()
                                    .count()
                            == meters.get("skipcast.replays.started")
                                    .functionCounter()
                                    .count());
            second.publish(Fixtures.message("numbers", -1, Qos.AT_LEAST_ONCE));
            eventually().until(() -> heard.contains(-1));
            assertThat(heard).containsExactly(-1);
        }
    }

    @Test
    void onlyACursorBeforeWhichAllIsHandledIsSaved() {
        List<String> saved = new ArrayList<>();
        HandledCursor cursor = new HandledCursor(
                new CursorStore() {
                    @Override
                    public Optional<String> load() {
                        return Optional.empty();
                    }

                    @Override
                    public void save(String text) {
                        saved.add(text);
                    }
                },
                Runnable::run);
        List<Runnable> steps =
                IntStream.range(0, 6).mapToObj(step -> cursor.add("c" + step)).toList();
        IntStream.of(2, 5, 1, 0, 4, 3).forEach(step -> steps.get(step).run());
        cursor.add("c6").run();
        assertThat(saved).containsExactly("c2", "c5", "c6");
    }

    private void hear(Message message) {
        heard.add(Integer.valueOf(message.text().strip()));
    }

    private void awaitAll() {
        eventually().until(() -> heard.contains(RECORDS - 1));
        assertThat(heard).isEqualTo(ALL);
    }
}
