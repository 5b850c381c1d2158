package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static io.skipcast.client.Fixtures.message;
import static io.skipcast.client.Qos.AT_LEAST_ONCE;
import static io.skipcast.client.Qos.AT_MOST_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.skipcast.broker.Broker;
import io.skipcast.client.ClientException.Reason;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MessagingTest {
    private static Broker broker;

    private final SkipcastClient client = client(address(broker)).connect();
    private final List<String> got = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        broker = Fixtures.broker(0).set("limits.max-packet", "4KiB").start();
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @AfterEach
    void closeClient() {
        client.close();
    }

    @ParameterizedTest
    @EnumSource
    void keepsTheOrderOfMorePublishesThanAnyWindowHolds(Qos qos) {
        assertThat(client.subscribe("order", qos, m -> got.add(m.text())).qos()).isEqualTo(qos);
        List<String> sent = IntStream.range(0, 3000).mapToObj(String::valueOf).toList();
        sent.stream()
                .map(text -> client.publishAsync(message("order", text, qos)))
                .toList()
                .forEach(Fixtures::join);
        eventually().until(() -> got.size() >= sent.size());
        assertThat(got).isEqualTo(sent);
    }

    @Test
    void carriesARetainedMessageWithItsProperties() {
        client.publish(Message.builder("kept")
                .text("grüß")
                .qos(Qos.EXACTLY_ONCE)
                .retain(true)
                .expiry(Duration.ofHours(1))
                .contentType("text/plain")
                .responseTopic("answers")
                .correlationData(new byte[] {7})
                .userProperty("k", "1")
                .userProperty("k", "2")
                .build());
        CompletableFuture<Message> first = new CompletableFuture<>();
        join(client.subscribeAsync("kept", AT_LEAST_ONCE, first::complete));
        Message kept = join(first);
        assertThat(List.of(kept.topic(), kept.text(), kept.qos(), kept.retain()))
                .containsExactly("kept", "grüß", AT_LEAST_ONCE, true);
        assertThat(kept.expiry().orElseThrow()).isBetween(Duration.ofMinutes(55), Duration.ofHours(1));
        assertThat(kept.contentType()).contains("text/plain");
        assertThat(kept.responseTopic()).contains("answers");
        assertThat(kept.correlationData().orElseThrow()).containsExactly(7);
        assertThat(kept.userProperties()).containsExactly(Map.entry("k", "1"), Map.entry("k", "2"));
    }

    @Test
    void givesAMessageOnceToEachHandlerThatMatchesAndIsOpen() {
        Subscription exact = client.subscribe("a/b", AT_LEAST_ONCE, m -> got.add("exact " + m.text()));
        client.subscribe("+/b", AT_LEAST_ONCE, m -> got.add("wild " + m.text()));
        client.subscribe("$share/g/jobs/#", AT_LEAST_ONCE, m -> got.add("shared " + m.text()));
        assertThatIllegalStateException().isThrownBy(() -> client.subscribe("a/b", AT_MOST_ONCE, m -> {}));
        client.publish(message("a/b", 1, AT_LEAST_ONCE));
        eventually().until(() -> got.size() == 2);
        exact.close();
        client.subscribe("a/b", AT_LEAST_ONCE, m -> got.add("new " + m.text()));
        exact.close();
        client.publish(message("a/b", 2, AT_LEAST_ONCE));
        client.publish(message("jobs/x", 3, AT_LEAST_ONCE));
        eventually().until(() -> got.contains("shared 3"));
        assertThat(got).containsExactly("exact 1", "wild 1", "new 2", "wild 2", "shared 3");
    }

    @Test
    void aLeadingWildcardSkipsDollarTopics() {
        Subscriptions subscriptions = new Subscriptions(null, event -> {}, Runnable::run, 1);
        subscriptions.add(new Subscriptions.Entry("#", AT_MOST_ONCE, m -> got.add("all")));
        subscriptions.add(new Subscriptions.Entry("$SYS/#", AT_MOST_ONCE, m -> got.add("sys")));
        assertThat(subscriptions.matching(message("$SYS/load", 1, AT_MOST_ONCE)))
                .extracting(Subscriptions.Entry::filter)
                .containsExactly("$SYS/#");
    }

    @Test
    void aHandlerMayWaitForTheClientAndCloseItEvenOnOneThread() {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        SkipcastClient relay = client(address(broker)).executor(thread).connect();
        relay.subscribe("in", AT_LEAST_ONCE, m -> {
            relay.publish(message("out", m.text(), AT_LEAST_ONCE));
            relay.close();
        });
        client.subscribe("out", AT_LEAST_ONCE, m -> got.add(m.text()));
        client.publish(message("in", "ping", AT_LEAST_ONCE));
        join(relay.whenClosed());
        thread.shutdown();
        eventually().until(() -> got.contains("ping"));
    }

    @Test
    void aStuckHandlerLosesOnlyQosZeroAndCountsIt() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        try (SkipcastClient slow = client(address(broker))
                .receiveWindow(4)
                .receiveBuffer(2000)
                .subscribe("slow", AT_LEAST_ONCE, m -> {
                    gate.join();
                    got.add(m.text());
                })
                .connect()) {
            IntStream.range(0, 100).forEach(i -> client.publish(message("slow", "zero", AT_MOST_ONCE)));
            IntStream.range(0, 100).forEach(i -> client.publish(message("slow", "one", AT_LEAST_ONCE)));
            eventually().until(() -> slow.dropped() > 80);
            gate.complete(null);
            eventually().until(() -> got.size() + slow.dropped() == 200);
            assertThat(Collections.frequency(got, "one")).isEqualTo(100);
        }
    }

    @Test
    void refusesWhatIsTooLargeRatherThanShedItsProperties() {
        Message heavy = Message.builder("big")
                .payload(new byte[4000])
                .userProperty("note", "x".repeat(200))
                .build();
        assertFails(Reason.TOO_LARGE, "4096", () -> client.publish(heavy));
        client.publish("big", new byte[4000], AT_LEAST_ONCE);
    }

    @Test
    void closeFinishesThePublishesAndEndsTheSession() {
        broker.subscribe("last", m -> got.add(m.text()));
        IntStream.range(0, 2000).forEach(i -> client.publishAsync(message("last", i, AT_LEAST_ONCE)));
        client.close();
        eventually().until(() -> got.size() == 2000);
        eventually().until(() -> broker.clients("", 10).isEmpty());
        assertFails(Reason.CLOSED, "last", () -> client.publish(message("last", 0, AT_LEAST_ONCE)));
        assertFails(Reason.CLOSED, "last", () -> client.subscribe("last", AT_LEAST_ONCE, m -> {}));
    }

    @Test
    void aThousandClientsShareAFewThreads() {
        AtomicInteger deliveries = new AtomicInteger();
        ClientBuilder builder = client(address(broker))
                .timeout(Duration.ofSeconds(60))
                .subscribe("crowd", AT_LEAST_ONCE, m -> deliveries.incrementAndGet());
        int threadsBefore = Thread.activeCount();
        List<CompletionStage<SkipcastClient>> connecting =
                IntStream.range(0, 1000).mapToObj(i -> builder.connectAsync()).toList();
        List<SkipcastClient> crowd = connecting.stream().map(Fixtures::join).toList();
        client.publish(message("crowd", 1, AT_LEAST_ONCE));
        eventually().until(() -> deliveries.get() == 1000);
        assertThat(Thread.activeCount() - threadsBefore)
                .isLessThan(16 + Runtime.getRuntime().availableProcessors());
        crowd.stream().map(SkipcastClient::closeAsync).toList().forEach(Fixtures::join);
    }
}
