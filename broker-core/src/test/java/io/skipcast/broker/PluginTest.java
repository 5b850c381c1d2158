package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.publish;
import static io.skipcast.broker.Waits.refusal;
import static io.skipcast.broker.Waits.result;
import static io.skipcast.broker.Waits.soon;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.ClientListener;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Interceptor;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.broker.plugin.Verdict;
import io.vertx.core.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginTest {
    private record Logins(String name, Function<Credentials, CompletionStage<Verdict>> check) implements Authenticator {
        @Override
        public CompletionStage<Verdict> authenticate(Credentials credentials) {
            return check.apply(credentials);
        }
    }

    private record Rights(String name, Function<String, CompletionStage<Boolean>> check) implements Authorizer {
        @Override
        public CompletionStage<Boolean> mayPublish(Identity client, String topic) {
            return check.apply(topic);
        }

        @Override
        public CompletionStage<Boolean> maySubscribe(Identity client, String filter) {
            return check.apply(filter);
        }
    }

    private record Editor(String name, List<String> interceptFilters, Function<Message, Optional<Message>> edit)
            implements Interceptor {
        @Override
        public CompletionStage<Optional<Message>> intercept(Identity client, Message message) {
            return CompletableFuture.supplyAsync(() -> edit.apply(message));
        }
    }

    /** A source and a sink, whose writes end when the test says so. */
    private static final class Archive implements Sink {
        record Write(String text, Origin origin, CompletableFuture<Void> done) {}

        final BlockingQueue<Write> writes = new LinkedBlockingQueue<>();
        final List<String> calls = new CopyOnWriteArrayList<>();
        PluginContext context;
        List<String> filters;

        @Override
        public String name() {
            return "archive";
        }

        @Override
        public void configure(ConfigSection section) {
            filters = section.texts("filters");
        }

        @Override
        public List<String> sinkFilters() {
            return filters;
        }

        @Override
        public void start(PluginContext given) {
            context = given;
        }

        @Override
        public CompletionStage<?> accept(Message message, Origin origin) {
            Write write = new Write(message.text(), origin, new CompletableFuture<>());
            writes.add(write);
            return write.done();
        }

        @Override
        public void beforeDrain() throws Exception {
            result(context.publish(
                    Message.builder("farewell").qos(Qos.AT_LEAST_ONCE).build()));
            calls.add("published while draining");
        }

        @Override
        public void stop() {
            calls.add("stopped");
        }

        @Override
        public Map<String, Object> status() {
            return Map.of("filters", filters);
        }
    }

    private static Broker.Builder with(Plugin... plugins) {
        Broker.Builder builder = Broker.builder().mqttPort(0);
        Stream.of(plugins).forEach(builder::plugin);
        return builder;
    }

    private static Logins user(String name) {
        return new Logins(
                name,
                shown -> CompletableFuture.supplyAsync(() -> {
                    if (!shown.username().equals(Optional.of(name))) {
                        return Verdict.abstain();
                    }
                    return Arrays.equals(shown.password().orElseThrow(), Remote.bytes("right"))
                            ? Verdict.allow(name)
                            : Verdict.deny();
                }));
    }

    @Test
    void authenticatorsAreAskedInTurnAndNobodyElseGetsIn() {
        try (Broker broker = with(user("ann"), user("bob")).start();
                Remote bob = Remote.as(broker, "bob", "right")) {
            assertThat(bob.connected()).isTrue();
            assertThat(broker.clients("", 10)).extracting(ClientStatus::user).containsExactly("bob");
            assertThatThrownBy(() -> Remote.as(broker, "ann", "wrong")).isInstanceOf(Mqtt5ConnAckException.class);
            assertThatThrownBy(() -> Remote.as(broker, "eve", "right")).isInstanceOf(Mqtt5ConnAckException.class);
            assertThatThrownBy(() -> Remote.clean(broker, "anonymous")).isInstanceOf(Mqtt5ConnAckException.class);
        }
    }

    @Test
    void anAuthenticatorThatThrowsFailsIsLateOrSaysNothingDeniesEvenWhereAnyoneMayEnter() {
        Logins faulty = new Logins("faulty", shown -> switch (shown.clientId()) {
            case "throws" -> throw new NoClassDefFoundError("a missing library");
            case "fails" -> CompletableFuture.failedStage(new IOException("the directory is down"));
            case "late" -> new CompletableFuture<>();
            case "null" -> null;
            case "empty" -> completedFuture(null);
            default -> CompletableFuture.completedStage(Verdict.abstain());
        });
        MeterRegistry meters = new SimpleMeterRegistry();
        try (Broker broker = with(faulty)
                .set("auth.allow-anonymous", "true")
                .set("plugins.timeout", "100ms")
                .meterRegistry(meters)
                .start()) {
            for (String clientId : List.of("throws", "fails", "late", "null", "empty")) {
                assertThatThrownBy(() -> Remote.clean(broker, clientId), clientId)
                        .isInstanceOf(Mqtt5ConnAckException.class);
            }
            Remote.clean(broker, "anonymous").close();
            assertThat(meters.get("skipcast.plugin.failures")
                            .tag("plugin", "faulty")
                            .functionCounter()
                            .count())
                    .isEqualTo(4);
        }
    }

    @Test
    void anAuthenticatorThatCannotStartDeniesAndTheBrokerRunsOn() throws Exception {
        Authenticator broken = new Authenticator() {
            @Override
            public String name() {
                return "broken";
            }

            @Override
            public void start(PluginContext context) throws IOException {
                throw new IOException("no key file");
            }

            @Override
            public CompletionStage<Verdict> authenticate(Credentials credentials) {
                return completedFuture(Verdict.allow("anyone"));
            }
        };
        try (Broker broker = with(broken).start()) {
            assertThatThrownBy(() -> Remote.clean(broker, "c")).isInstanceOf(Mqtt5ConnAckException.class);
            assertThat(broker.plugins().get(0).failure()).contains("no key file");
            assertThat(refusal(publish(broker, "t", "x"))).isNull();
        }
    }

    @Test
    void aConnectionEndsWhenItsVerdictExpires() {
        Logins tokens = new Logins(
                "tokens",
                shown -> completedFuture(Verdict.allowUntil("ann", Instant.now().plusSeconds(3))));
        try (Broker broker = with(tokens).start()) {
            Remote remote = Remote.clean(broker, "c");
            soon().until(() -> !remote.connected());
        }
    }

    @Test
    void everyAuthorizerMustAgreeToAPublishASubscriptionAndAWill() throws Exception {
        Rights lenient = new Rights("lenient", topic -> completedFuture(true));
        Rights strict = new Rights(
                "strict",
                topic -> topic.equals("faulty")
                        ? CompletableFuture.failedStage(new IOException("no answer"))
                        : CompletableFuture.supplyAsync(() -> topic.startsWith("open/")));
        try (Broker broker = with(lenient, strict).start();
                Remote remote = Remote.clean(broker, "c")) {
            BlockingQueue<Message> all = collect(broker, "#");
            for (String topic : List.of("closed", "faulty")) {
                assertThatThrownBy(() -> remote.publish(topic, "x")).isInstanceOf(Mqtt5PubAckException.class);
                assertThatThrownBy(() -> remote.subscribe(topic)).isInstanceOf(Mqtt5SubAckException.class);
            }
            assertThatThrownBy(() -> new Remote(
                            broker,
                            "w",
                            connect -> connect.willPublish().topic("closed").applyWillPublish()))
                    .isInstanceOf(Mqtt5ConnAckException.class);

            remote.subscribe("$share/group/open/#");
            remote.publish("open/1", "allowed");
            assertThat(remote.nextText()).isEqualTo("allowed");
            assertThat(next(all).text()).isEqualTo("allowed");
        }
    }

    @Test
    void interceptorsChangeOrRefuseInOrder() throws Exception {
        Editor move = new Editor("move", List.of("raw/#"), message -> switch (message.text()) {
            case "refuse" -> Optional.empty();
            case "throw" -> throw new IllegalStateException("a faulty interceptor");
            default -> Optional.of(message.toBuilder().topic("clean").build());
        });
        Editor mark = new Editor(
                "mark",
                List.of("clean"),
                message -> Optional.of(
                        message.toBuilder().text(message.text() + "!").build()));
        try (Broker broker = with(move, mark).start();
                Remote remote = Remote.clean(broker, "c")) {
            BlockingQueue<Message> all = collect(broker, "#");
            assertThatThrownBy(() -> remote.publish("raw/1", "refuse")).isInstanceOf(Mqtt5PubAckException.class);
            assertThatThrownBy(() -> remote.publish("raw/1", "throw")).isInstanceOf(Mqtt5PubAckException.class);
            remote.publish("raw/1", "edited");
            remote.publish("other", "untouched");

            assertThat(next(all)).returns("clean", Message::topic).returns("edited!", Message::text);
            assertThat(next(all).text()).isEqualTo("untouched");
        }
    }

    @Test
    void aListenerHearsAClientsLifeInOrderThoughItThrows() throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        ClientListener audit = new ClientListener() {
            @Override
            public String name() {
                return "audit";
            }

            @Override
            public void connected(Identity client) {
                events.add("connected " + client.clientId() + " " + Context.isOnEventLoopThread());
                throw new IllegalStateException("a faulty listener");
            }

            @Override
            public void subscribed(Identity client, String filter, Qos qos) {
                events.add("subscribed " + filter + " " + qos.level());
            }

            @Override
            public void unsubscribed(Identity client, String filter) {
                events.add("unsubscribed " + filter);
            }

            @Override
            public void disconnected(Identity client) {
                events.add("disconnected");
            }
        };
        try (Broker broker = with(audit).start()) {
            Remote remote = Remote.clean(broker, "c");
            remote.subscribe("a/#");
            remote.client.unsubscribeWith().topicFilter("a/#").send();
        }
        assertThat(events).containsExactly("connected c false", "subscribed a/# 1", "unsubscribed a/#", "disconnected");
    }

    @Test
    void aSinkHoldsBackAClientsAcknowledgementAndCanRefuseIt() throws Exception {
        Archive archive = new Archive();
        try (Broker broker =
                        with(archive).set("archive.filters", "log/#, log/+").start();
                Remote remote = Remote.clean(broker, "c")) {
            BlockingQueue<Message> routed = collect(broker, "log/#");
            remote.publish("unmatched", "x");
            var acknowledgement = remote.client
                    .toAsync()
                    .publishWith()
                    .topic("log/1")
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .send();
            Archive.Write write = next(archive.writes);
            next(routed);
            remote.subscribe("a/round/trip");

            assertThat(acknowledgement).isNotDone();
            assertThat(write.origin()).isEqualTo(new Origin(Origin.Kind.CLIENT, "c"));
            write.done().complete(null);
            assertThat(result(acknowledgement).getError()).isEmpty();

            var refused = remote.client
                    .toAsync()
                    .publishWith()
                    .topic("log/2")
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .send();
            next(archive.writes).done().completeExceptionally(new IOException("the archive is full"));
            assertThatThrownBy(() -> result(refused)).hasCauseInstanceOf(Mqtt5PubAckException.class);
            assertThat(archive.writes).isEmpty();
        }
    }

    @Test
    void aSinkGetsAWillAsItsClientsPublish() throws Exception {
        Archive archive = new Archive();
        try (Broker broker = with(archive).set("archive.filters", "gone/#").start()) {
            withWill(broker, "polite").close();
            withWill(broker, "unlucky");
            broker.disconnect("unlucky");

            Archive.Write write = next(archive.writes);
            assertThat(write.text()).isEqualTo("unlucky is gone");
            assertThat(write.origin()).isEqualTo(new Origin(Origin.Kind.CLIENT, "unlucky"));
        }
        assertThat(archive.writes).isEmpty();
    }

    @Test
    void aSinkGetsAWillThatACrashLeftEvenIfItStartsLate(@TempDir Path data, @TempDir Path crashed) throws Exception {
        try (Broker broker = Broker.builder().mqttPort(0).dataDir(data).start()) {
            withWill(broker, "stranded");
            result(broker.publish(Message.builder("flush")
                    .text("x")
                    .retain(true)
                    .qos(Qos.AT_LEAST_ONCE)
                    .build()));
            try (Stream<Path> files = Files.walk(data)) {
                for (Path file : files.skip(1).toList()) {
                    Files.copy(file, crashed.resolve(data.relativize(file)));
                }
            }
        }
        Plugin slowToStart = new Plugin() {
            @Override
            public String name() {
                return "slow";
            }

            @Override
            public void start(PluginContext context) {
                var published =
                        context.meterRegistry().get("skipcast.wills.published").functionCounter();
                soon().until(() -> published.count() == 1);
            }
        };
        Archive archive = new Archive();
        try (Broker broker = with(slowToStart)
                .plugin(archive)
                .dataDir(crashed)
                .set("archive.filters", "gone/#")
                .start()) {
            assertThat(next(archive.writes).text()).isEqualTo("stranded is gone");
            assertThat(broker.plugins()).allMatch(plugin -> plugin.failure() == null);
        }
    }

    private static Remote withWill(Broker broker, String clientId) {
        return new Remote(
                broker,
                clientId,
                connect -> connect.willPublish()
                        .topic("gone/" + clientId)
                        .payload(Remote.bytes(clientId + " is gone"))
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .applyWillPublish());
    }

    @Test
    void aSinkKnowsItsOwnMessagesAndASourceMayPublishUntilTheDrain() throws Exception {
        Archive archive = new Archive();
        try (Broker broker = with(archive)
                .set("archive.filters", "log")
                .set("plugins.sink-timeout", "200ms")
                .start()) {
            result(archive.context.publish(Message.builder("log").build()));
            assertThat(next(archive.writes).origin().isPlugin("archive")).isTrue();

            assertThat(refusal(publish(broker, "log", "never taken"))).isEqualTo(PublishException.Reason.SINK_FAILED);
            assertThat(next(archive.writes).origin().kind()).isEqualTo(Origin.Kind.APPLICATION);
            assertThat(broker.plugins())
                    .containsExactly(new PluginStatus("archive", null, Map.of("filters", List.of("log"))));
        }
        assertThat(archive.calls).containsExactly("published while draining", "stopped");
    }

    @Test
    void checkFindsAPluginsMistakeWithoutStartingIt() {
        Archive archive = new Archive();
        assertThatThrownBy(with(archive).set("archive.filters", "a/#/b")::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("# must be the last level");
        assertThat(archive.context).isNull();
    }
}
