package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.mqtt.transport.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.gate.InterceptResult;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Drop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Authentication, permissions and hooks, as a connection applies them. */
class GateTest {
    private final Set<String> forbidden = ConcurrentHashMap.newKeySet();
    private final List<String> events = new CopyOnWriteArrayList<>();
    private Rig rig;

    private final Permissions permissions = new Permissions() {
        @Override
        public boolean mayPublish(String topic) {
            return !forbidden.contains("publish " + topic);
        }

        @Override
        public boolean maySubscribe(Filter filter) {
            return !forbidden.contains("subscribe " + filter);
        }

        @Override
        public boolean restrictsReceiving() {
            return !forbidden.isEmpty();
        }

        @Override
        public boolean mayReceive(String topic) {
            return !forbidden.contains("receive " + topic);
        }
    };

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"WRONG_PASSWORD, 0x86, 4", "NO_CREDENTIALS, 0x87, 5", "UNAVAILABLE, 0x88, 3"})
    void aRefusedClientHearsWhyAndNothingBehindItsConnectCounts(Denial denial, int mqtt5, int mqtt3) {
        Admission refusal = new Admission.Refused(denial, "on purpose");
        rig = new Rig(credentials -> CompletableFuture.supplyAsync(() -> refusal), Map.of());
        RawClient eager =
                rig.open().greet(hello(Version.MQTT_5, "a"), post("t", "x").bytes(Version.MQTT_5, 0));

        assertThat(eager.expect(PacketType.CONNACK).code()).isEqualTo(mqtt5);
        eager.expectClosed();
        assertThat(rig.open().attempt(hello(Version.MQTT_3_1_1, "b")).code()).isEqualTo(mqtt3);
        assertThat(rig.logins).isEmpty();
        assertThat(rig.stats.get(denial)).isEqualTo(2);
    }

    @Test
    void aGatekeeperThatThrowsFailsOrNeverAnswersRefuses() {
        Gatekeeper broken = credentials -> switch (credentials.clientId()) {
            case "throws" -> throw new IllegalStateException("on purpose");
            case "fails" -> CompletableFuture.failedStage(new IllegalStateException("on purpose"));
            default -> new CompletableFuture<>();
        };
        rig = new Rig(broken, Map.of("connectTimeout", Duration.ofSeconds(2)));

        assertThat(Stream.of("throws", "fails", "hangs")
                        .map(id -> rig.open().attempt(hello(Version.MQTT_5, id)).code()))
                .containsExactly(0x80, 0x88, 0x88);
        eventually(() -> assertThat(rig.transport.connections()).isZero());
    }

    @Test
    void theCoreHearsWhoWasAdmittedAndTheConnectionEndsWithItsCredentials() {
        rig = new Rig(
                credentials -> CompletableFuture.completedFuture(new Admission.Granted(
                        credentials.user() + ":" + new String(credentials.password(), UTF_8),
                        System.currentTimeMillis() + 3000,
                        Permissions.ALL,
                        ConnectionHooks.NONE)),
                Map.of());

        RawClient client = rig.open()
                .connect(hello(Version.MQTT_5, "c")
                        .login("ann", "pw")
                        .with(Property.USER_PROPERTY, new UserProperty("skipcast-placement", "scores/1")));

        assertThat(rig.logins.get("c").user()).isEqualTo("ann:pw");
        assertThat(rig.logins.get("c").placementTopic()).isEqualTo("scores/1");
        client.expectDisconnect(Reason.MAXIMUM_CONNECT_TIME);
    }

    @Test
    void deniedPublishesAreAnsweredInTheirTurn() {
        forbidden.add("publish secret");
        start(ConnectionHooks.NONE);
        RawClient client = rig.connect("c");

        client.send(
                post("open", "1").qos(1).bytes(Version.MQTT_5, 1),
                post("secret", "2").qos(1).bytes(Version.MQTT_5, 2),
                post("open", "3").qos(1).bytes(Version.MQTT_5, 3));

        client.expectSuccess(PacketType.PUBACK, 1);
        assertThat(client.expect(PacketType.PUBACK).code()).isEqualTo(0x87);
        client.expectSuccess(PacketType.PUBACK, 3);
        rig.open()
                .connect(hello(Version.MQTT_3_1_1, "old"))
                .publish(post("secret", "4").qos(2));
        assertThat(rig.open()
                        .attempt(hello(Version.MQTT_5, "w").will(post("secret", "5")))
                        .code())
                .isEqualTo(0x87);
        assertThat(rig.calls).containsExactly("publish 1", "publish 3");
        rig.awaitCount(Count.PUBLISHES_DENIED, 2);
    }

    @Test
    void changedPermissionsApplyToTheTopicInUse() {
        start(ConnectionHooks.NONE);
        RawClient subscriber = rig.connect("s").subscribe("#", 0);
        RawClient publisher = rig.connect("p")
                .publish(post("b", "1").qos(1))
                .publish(post("a", "2").qos(1));

        forbidden.addAll(List.of("publish a", "receive b"));
        rig.transport.permissionsChanged();
        rig.transport.slowestClients(0).await();

        publisher.post(post("a", "3").qos(1));
        assertThat(publisher.expect(PacketType.PUBACK).code()).isEqualTo(0x87);
        publisher.publish(post("b", "4")).publish(post("c", "end"));
        assertThat(subscriber.receiveUntil("end")).containsExactly("1", "2");
        assertThat(rig.stats.get(Drop.NOT_AUTHORIZED)).isOne();
    }

    @Test
    void eachFilterOfASubscribeIsJudgedByItself() {
        forbidden.add("subscribe a");
        start(new ConnectionHooks() {
            @Override
            public CompletionStage<Boolean> authorize(SubscribeOptions subscription) {
                return CompletableFuture.supplyAsync(
                        () -> Integer.parseInt(subscription.filter().pattern()) > 0);
            }
        });

        assertThat(rig.connect("c").trySubscribe(new Properties(), 1, "a", "0", "1", "throws"))
                .containsExactly(0x87, 0x87, 1, 0x80);
        assertThat(rig.open().connect(hello(Version.MQTT_3_1_1, "old")).trySubscribe(new Properties(), 1, "a"))
                .containsExactly(0x80);
    }

    @Test
    void aSlowInterceptorHoldsBackLaterPackets() {
        CompletableFuture<InterceptResult> slow = new CompletableFuture<>();
        start(new ConnectionHooks() {
            @Override
            public CompletionStage<InterceptResult> intercept(InternalMessage message) {
                events.add(message.topic());
                return switch (message.topic()) {
                    case "slow" -> slow;
                    case "discard" -> CompletableFuture.completedFuture(InterceptResult.Stop.DISCARD);
                    case "broken" -> CompletableFuture.failedFuture(new IllegalStateException("on purpose"));
                    default -> null;
                };
            }
        });
        RawClient client = rig.connect("c");
        Stream.of("slow", "discard", "broken", "plain")
                .forEach(topic -> client.post(post(topic, topic).qos(1)));
        eventually(() -> assertThat(events).containsExactly("slow"));

        slow.complete(new InterceptResult.Pass(InternalMessage.of("t", "changed".getBytes(UTF_8), 0, false)));

        assertThat(Stream.generate(() -> client.expect(PacketType.PUBACK).code())
                        .limit(4))
                .containsExactly(0, 0, 0x83, 0);
        assertThat(rig.calls).containsExactly("publish changed", "publish plain");
    }

    @Test
    void acknowledgementsWaitInOrderForTheSinkWhichSeesARepeatOnce() {
        List<CompletableFuture<Void>> taken = new CopyOnWriteArrayList<>();
        start(new ConnectionHooks() {
            @Override
            public CompletionStage<?> sink(InternalMessage message) {
                taken.add(new CompletableFuture<>());
                return taken.get(taken.size() - 1);
            }
        });
        RawClient client = rig.connect("c")
                .send(
                        post("t", "a").qos(2).bytes(Version.MQTT_5, 1),
                        post("t", "a").qos(2).duplicate().bytes(Version.MQTT_5, 1),
                        post("t", "b").qos(1).bytes(Version.MQTT_5, 2));
        eventually(() -> assertThat(rig.calls).containsExactly("publish a", "publish b"));
        assertThat(taken).hasSize(2);

        taken.get(1).completeExceptionally(new IOException("on purpose"));
        client.ping();
        taken.get(0).complete(null);

        client.expectSuccess(PacketType.PUBREC, 1);
        client.expectSuccess(PacketType.PUBREC, 1);
        assertThat(client.expect(PacketType.PUBACK).code()).isEqualTo(0x80);
    }

    @Test
    void eventsAreToldInOrderAndAListenerThatThrowsHarmsNothing() {
        start(new ConnectionHooks() {
            @Override
            public void connected(boolean sessionPresent) {
                events.add("connected");
                throw new IllegalStateException("on purpose");
            }

            @Override
            public void subscribed(SubscribeOptions subscription) {
                events.add("+" + subscription.filter());
            }

            @Override
            public void unsubscribed(Filter filter) {
                events.add("-" + filter);
            }

            @Override
            public void disconnected(boolean graceful, String reason) {
                events.add("gone " + graceful);
            }
        });

        RawClient client = rig.connect("c").subscribe("a", 0);
        client.unsubscribe("a");
        client.disconnect();

        eventually(() -> assertThat(events).containsExactly("connected", "+a", "-a", "gone true"));
    }

    private void start(ConnectionHooks hooks) {
        rig = new Rig(Rig.granting(permissions, hooks), Map.of());
    }
}
