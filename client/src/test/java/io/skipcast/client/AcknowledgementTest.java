package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static io.skipcast.client.Qos.AT_LEAST_ONCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** No message at QoS 1 is acknowledged before the application has handled it, or has said that it will not. */
class AcknowledgementTest {
    private final Broker broker = Fixtures.broker(0).start();
    private final List<String> got = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        broker.close();
    }

    @Test
    void aHandlerThatThrowsIsCalledAgainInOrderUntilItReturnsOrIsGivenUp() {
        AtomicInteger calls = new AtomicInteger();
        ClientListener listener = new ClientListener() {
            @Override
            public void onHandlerFailed(Message message, Throwable cause, int failures) {
                got.add(message.text() + " failed " + failures);
                if (message.text().equals("poison") && failures == 2) {
                    message.giveUp();
                }
            }
        };
        try (SkipcastClient worker = durable()
                .listener(listener)
                .subscribe("jobs", AT_LEAST_ONCE, m -> {
                    if (calls.incrementAndGet() < 3 || m.text().equals("poison")) {
                        throw new IllegalStateException("on purpose");
                    }
                    got.add(m.text());
                })
                .subscribe("+", AT_LEAST_ONCE, m -> got.add("other " + m.text()))
                .connect()) {
            Stream.of("flaky", "poison", "last").forEach(text -> publish("jobs", text));
            eventually().until(() -> got.contains("other last"));
        }
        assertThat(got)
                .containsExactly(
                        "flaky failed 1",
                        "flaky failed 2",
                        "flaky",
                        "other flaky",
                        "poison failed 1",
                        "poison failed 2",
                        "last",
                        "other last");
        assertThat(remaining()).isEmpty();
    }

    @Test
    void whatKeepsFailingOrIsNeverAcknowledgedStaysInTheSession() {
        List<Acknowledgement> owed = new CopyOnWriteArrayList<>();
        try (SkipcastClient worker = durable()
                .timeout(Duration.ofSeconds(2))
                .subscribe("jobs", AT_LEAST_ONCE, m -> {
                    owed.add(m.acknowledgeLater());
                    assertThat(m.text()).isNotEqualTo("3");
                })
                .connect()) {
            Stream.of("1", "2", "3").forEach(text -> publish("jobs", text));
            eventually().until(() -> owed.size() >= 3);
            owed.get(0).acknowledge();
        }
        assertThat(remaining()).containsExactly("2", "3");
    }

    @Test
    void waitingMessagesAreKeptForASubscriptionThatComesLate() {
        durable().subscribe("jobs", AT_LEAST_ONCE, m -> {}).connect().close();
        IntStream.range(0, 5).forEach(i -> publish("jobs", i));
        try (SkipcastClient late = durable().connect()) {
            // Its answer comes behind the waiting messages.
            late.subscribe("other", AT_LEAST_ONCE, m -> {});
            late.subscribe("jobs", AT_LEAST_ONCE, m -> got.add(m.text()));
            publish("jobs", 5);
            eventually().until(() -> got.size() == 6);
        }
        assertThat(got).containsExactly("0", "1", "2", "3", "4", "5");
    }

    @Test
    void aFilterOfAnEarlierRunCanBeDroppedAndTheSessionEnded() {
        durable().subscribe("$share/g/old", AT_LEAST_ONCE, m -> {}).connect().close();
        publish("old", "unwanted");
        SkipcastClient next = durable()
                .receiveWindow(1)
                .subscribe("jobs", AT_LEAST_ONCE, m -> got.add(m.text()))
                .connect();
        next.unsubscribe("$share/g/old");
        publish("jobs", "wanted");
        eventually().until(() -> got.equals(List.of("wanted")));
        eventually().until(() -> broker.clients("", 10).get(0).subscriptions() == 1);

        next.endSession();
        eventually().until(() -> broker.clients("", 10).isEmpty());
    }

    @Test
    void closingFinishesTheJobsThatAWorkerHasTaken() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        SkipcastClient worker = client(address(broker))
                .subscribe("$share/g/jobs", AT_LEAST_ONCE, m -> {
                    gate.join();
                    got.add(m.text());
                })
                .connect();
        IntStream.range(0, 100).forEach(i -> publish("jobs", i));

        CompletionStage<Void> closed = worker.closeAsync();
        gate.complete(null);
        join(closed);
        assertThat(got).hasSize(100);
        assertThat(worker.dropped()).isZero();
    }

    @Test
    void whatTheDeadlineCutsOffIsCounted() {
        SkipcastClient stuck = client(address(broker))
                .timeout(Duration.ofSeconds(2))
                .subscribe("jobs", AT_LEAST_ONCE, m -> {
                    m.acknowledgeLater();
                    got.add(m.text());
                })
                .connect();
        publish("jobs", 1);
        eventually().until(() -> got.size() == 1);
        stuck.close();
        assertThat(stuck.dropped()).isOne();
    }

    @Test
    void aNameBecomesTheSameLevelAsInTheBroker() {
        IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .mapToObj(point -> Character.toString(point).repeat(2))
                .forEach(name ->
                        assertThat(TopicLevel.encode(name)).isEqualTo(io.skipcast.broker.TopicLevel.encode(name)));
    }

    private List<String> remaining() {
        List<String> left = new CopyOnWriteArrayList<>();
        publish("jobs", "end");
        try (SkipcastClient next = durable()
                .subscribe("jobs", AT_LEAST_ONCE, m -> left.add(m.text()))
                .connect()) {
            eventually().until(() -> left.remove("end"));
        }
        return left;
    }

    private ClientBuilder durable() {
        return client(address(broker)).clientId("worker").sessionExpiry(Duration.ofHours(1));
    }

    private void publish(String topic, Object text) {
        join(broker.publish(topic, text.toString().getBytes(UTF_8), io.skipcast.broker.Qos.AT_LEAST_ONCE));
    }
}
