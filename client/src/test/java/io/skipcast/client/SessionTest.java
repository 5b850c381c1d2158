package io.skipcast.client;

import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static io.skipcast.client.Fixtures.message;
import static io.skipcast.client.Qos.AT_LEAST_ONCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.Fixtures.Events;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A client through broken connections, restarts and refusals. */
class SessionTest {
    private final int port = TestCluster.freePort();
    private final Doorman doorman = new Doorman();
    private final Events events = new Events();
    private final List<String> got = new CopyOnWriteArrayList<>();
    private Broker broker = startBroker();

    /** Lets in one token, and forbids one topic. */
    private static final class Doorman implements Authenticator, Authorizer {
        volatile String token = "one";
        volatile String forbidden = "secret";

        @Override
        public String name() {
            return "doorman";
        }

        @Override
        public CompletionStage<Verdict> authenticate(io.skipcast.broker.plugin.Credentials shown) {
            boolean known = new String(shown.password().orElseThrow(), UTF_8).equals(token);
            return completedFuture(known ? Verdict.allow("ann") : Verdict.deny());
        }

        @Override
        public CompletionStage<Boolean> mayPublish(Identity client, String topic) {
            return completedFuture(!topic.equals(forbidden));
        }

        @Override
        public CompletionStage<Boolean> maySubscribe(Identity client, String filter) {
            return mayPublish(client, filter);
        }
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    @Test
    void asksForFreshCredentialsAndMissesNothingWhileItHasNone() {
        AtomicBoolean issuerDown = new AtomicBoolean();
        ClientBuilder builder = subscriber().credentials(() -> {
            if (issuerDown.get()) {
                throw new IllegalStateException("the issuer is down");
            }
            return new Credentials("ann", doorman.token);
        });
        try (SkipcastClient client = builder.connect()) {
            issuerDown.set(true);
            doorman.token = "two";
            broker.disconnect(client.clientId());
            eventually().until(() -> events.heard.contains("disconnected NOT_AUTHORIZED"));
            assertThat(client.broker()).isEmpty();
            publish("while away");
            issuerDown.set(false);
            eventually().until(() -> got.contains("while away"));
            assertThat(events.heard).endsWith("connected").doesNotContain("session lost");
        }
    }

    @Test
    void failsAtOnceWithoutGoodCredentials() {
        assertFails(
                Reason.NOT_AUTHORIZED,
                "127.0.0.1:" + port,
                () -> client().credentials("ann", "wrong").connect());
        assertFails(
                Reason.NOT_AUTHORIZED,
                "no vault",
                () -> client().credentials(() -> {
                            throw new IllegalStateException("no vault");
                        })
                        .connect());
        assertThat(new Credentials("ann", "wrong").toString()).doesNotContain("wrong");
    }

    @Test
    void reportsWhatItMayNotDo() {
        try (SkipcastClient client = client().connect()) {
            assertFails(Reason.NOT_AUTHORIZED, "secret", () -> client.publish(message("secret", 1, AT_LEAST_ONCE)));
            assertFails(
                    Reason.NOT_AUTHORIZED,
                    "secret",
                    () -> join(client.subscribeAsync("secret", AT_LEAST_ONCE, m -> {})));
            assertFails(Reason.NOT_AUTHORIZED, "secret", () -> client.subscribe("secret", AT_LEAST_ONCE, m -> {}));
        }
        assertFails(
                Reason.NOT_AUTHORIZED,
                "secret",
                () -> client().subscribe("secret", AT_LEAST_ONCE, m -> {}).connect());
        eventually().until(() -> broker.clients("", 10).isEmpty());
    }

    @Test
    void subscribesAgainAndSaysSoWhenTheSessionIsLost() {
        try (SkipcastClient client = subscriber().connect()) {
            client.subscribe("extra", AT_LEAST_ONCE, m -> {});
            broker.close();
            doorman.forbidden = "extra";
            broker = startBroker();
            eventually().until(() -> events.heard.contains("session lost"));
            publish("after");
            eventually().until(() -> got.equals(List.of("after")));
            assertThat(events.heard).endsWith("connected", "lost extra NOT_AUTHORIZED", "session lost");
        }
    }

    @Test
    void buffersPublishesThroughAnOutageAndPushesBackWhenFull() {
        try (SkipcastClient client =
                client().publishBuffer(10_000).timeout(Duration.ofSeconds(3)).connect()) {
            broker.close();
            eventually().until(() -> client.broker().isEmpty());
            List<CompletionStage<Void>> waiting = new ArrayList<>();
            while (client.isWritable()) {
                waiting.add(client.publishAsync(message("news", waiting.size(), AT_LEAST_ONCE)));
            }
            CompletionStage<Void> writable = client.whenWritable();
            assertFails(Reason.BUSY, "full", () -> client.publish("news", new byte[6000], AT_LEAST_ONCE));
            assertThat(writable).isNotDone();

            doorman.token = "not yet";
            broker = startBroker();
            broker.subscribe("news", m -> got.add(m.text()));
            doorman.token = "one";
            waiting.forEach(Fixtures::join);
            join(writable);
            eventually().until(() -> got.size() == waiting.size());
            assertThat(got).hasSizeBetween(5, 10).isSorted();
        }
    }

    @Test
    void closingDuringAnOutageFailsWhatIsUnfinished() {
        SkipcastClient client = client().timeout(Duration.ofSeconds(3)).connect();
        broker.close();
        eventually().until(() -> client.broker().isEmpty());
        CompletionStage<Void> publish = client.publishAsync(message("news", 1, AT_LEAST_ONCE));
        CompletionStage<Subscription> subscribe = client.subscribeAsync("news", AT_LEAST_ONCE, m -> {});
        join(client.closeAsync());
        assertFails(Reason.CLOSED, "news", () -> join(publish));
        assertFails(Reason.CLOSED, "news", () -> join(subscribe));
    }

    @Test
    void aDurableSessionKeepsWhatNoHandlerHasSeen() {
        ClientBuilder first = client().clientId("till").sessionExpiry(Duration.ofHours(1));
        SkipcastClient before = first.connect();
        assertThat(before.resumedSession()).isFalse();
        before.subscribe("old", AT_LEAST_ONCE, m -> {});
        before.subscribe("news", AT_LEAST_ONCE, m -> {
            got.add(m.text());
            before.publish(message("news", "unseen", AT_LEAST_ONCE));
            before.close();
        });
        publish("seen");
        join(before.whenClosed());
        publish("while closed");
        join(broker.publish("old", new byte[0], io.skipcast.broker.Qos.AT_LEAST_ONCE));

        try (SkipcastClient after =
                subscriber().clientId("till").sessionExpiry(Duration.ofHours(1)).connect()) {
            assertThat(after.resumedSession()).isTrue();
            eventually().until(() -> events.heard.contains("unclaimed old"));
            assertThat(got).containsExactly("seen", "unseen", "while closed");
        }
    }

    @Test
    void yieldsToAnotherClientWithItsId() {
        SkipcastClient first = client().clientId("twin").connect();
        try (SkipcastClient second = client().clientId("twin").connect()) {
            assertFails(Reason.TAKEN_OVER, "taken over", () -> join(first.whenClosed()));
            second.publish(message("news", 1, AT_LEAST_ONCE));
        }
    }

    @Test
    void theWillIsPublishedOnABreakAndNotOnClose() {
        broker.subscribe("gone", m -> got.add(m.text()));
        client().will(message("gone", "closed", AT_LEAST_ONCE), Duration.ZERO)
                .connect()
                .close();
        try (SkipcastClient client = client().will(message("gone", "broke", AT_LEAST_ONCE), Duration.ZERO)
                .connect()) {
            broker.disconnect(client.clientId());
            eventually().until(() -> !got.isEmpty());
            assertThat(got).containsExactly("broke");
        }
    }

    private Broker startBroker() {
        return Fixtures.broker(port).plugin(doorman).start();
    }

    private ClientBuilder client() {
        return Fixtures.client("127.0.0.1:" + port).credentials("ann", "one");
    }

    private ClientBuilder subscriber() {
        return client().listener(events).subscribe("news", AT_LEAST_ONCE, m -> got.add(m.text()));
    }

    private void publish(String text) {
        join(broker.publish("news", text.getBytes(UTF_8), io.skipcast.broker.Qos.AT_LEAST_ONCE));
    }
}
