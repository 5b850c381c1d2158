package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A transport on two event loops, in front of a core that a test can hold up and answer for. */
final class Rig implements Gateway, AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    final Stats stats = new Stats();
    final QueueBudget queues = new QueueBudget(1 << 20, 64 << 20, List.of(), stats);
    final List<String> calls = new CopyOnWriteArrayList<>();
    final Map<String, ConnectedClient> clients = new ConcurrentHashMap<>();
    final Map<String, ConnectRequest> logins = new ConcurrentHashMap<>();
    final FatalErrors fatal = new FatalErrors();
    final Loop node;
    final MqttTransport transport;
    final int port;
    volatile PublishOutcome outcome = PublishOutcome.ACCEPTED;

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    private final Map<ConnectedClient, DeliveryOptions> subscribers = new LinkedHashMap<>();
    private final List<RawClient> sockets = new ArrayList<>();

    Rig() {
        this(Gatekeeper.OPEN, Map.of());
    }

    /** {@code changes} names the options that differ from the defaults. */
    Rig(Gatekeeper gatekeeper, Map<String, Object> changes) {
        node = Loop.create(vertx, fatal);
        transport = new MqttTransport(node, this, gatekeeper, queues, stats, options(changes));
        port = transport.listenTcp(Listener.plain("127.0.0.1", 0)).await();
    }

    static Gatekeeper granting(Permissions permissions, ConnectionHooks hooks) {
        return credentials ->
                CompletableFuture.completedFuture(new Admission.Granted("", Admission.NO_END, permissions, hooks));
    }

    static void eventually(Runnable assertion) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).untilAsserted(assertion::run);
    }

    RawClient open() {
        RawClient client = RawClient.open(port);
        sockets.add(client);
        return client;
    }

    RawClient connect(String clientId) {
        return open().connect(Packets.hello(Version.MQTT_5, clientId));
    }

    void awaitCount(Count count, long expected) {
        eventually(() -> assertThat(stats.get(count)).as(count.name()).isEqualTo(expected));
    }

    /** Every subscriber gets every message. A client whose id starts with "stored" has a stored session. */
    @Override
    public ClientHandle connect(ConnectedClient client, ConnectRequest login) {
        clients.put(login.clientId(), client);
        logins.put(login.clientId(), login);
        client.accepted(false, login.clientId().startsWith("stored"));
        return new Handle(client);
    }

    @Override
    public void retain(Object publisher, InternalMessage message, Consumer<PublishOutcome> done) {
        throw new AssertionError("the transport never retains");
    }

    @Override
    public void readRetained(String pattern, String after, Consumer<RetainedPage> done, Runnable unavailable) {
        throw new AssertionError("the transport never reads retained messages");
    }

    @Override
    public void publish(Object publisher, InternalMessage message, long stream, Consumer<PublishOutcome> done) {
        publish(message, done);
    }

    void publish(InternalMessage message, Consumer<PublishOutcome> done) {
        Audience audience = new Audience();
        subscribers.forEach(audience::join);
        audience.deliver(message);
        done.accept(outcome);
    }

    @Override
    public void close() {
        sockets.forEach(RawClient::close);
        transport.close().await();
        vertx.close().await();
    }

    private static TransportOptions options(Map<String, Object> changes) {
        Map<String, Object> left = new HashMap<>(changes);
        left.putIfAbsent("eventLoops", 2);
        try {
            List<Object> values = new ArrayList<>();
            for (RecordComponent option : TransportOptions.class.getRecordComponents()) {
                Object usual = option.getAccessor().invoke(TransportOptions.DEFAULTS);
                values.add(Objects.requireNonNullElse(left.remove(option.getName()), usual));
            }
            assertThat(left).as("unknown options").isEmpty();
            return (TransportOptions) TransportOptions.class.getConstructors()[0].newInstance(values.toArray());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private final class Handle implements ClientHandle {
        private final ConnectedClient client;

        Handle(ConnectedClient client) {
            this.client = client;
        }

        @Override
        public void publish(InternalMessage message, int packetId) {
            if (message.payload().length < 10) {
                calls.add("publish " + new String(message.payload(), UTF_8));
            }
            Rig.this.publish(message, how -> {
                if (packetId != 0) {
                    client.published(packetId, how);
                }
            });
        }

        @Override
        public void release(int packetId) {
            client.released(packetId, true);
        }

        @Override
        public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
            subscriptions.forEach(
                    each -> subscribers.put(client, DeliveryOptions.of(each.qos(), false, each.subscriptionId())));
            client.subscribed(packetId, Collections.nCopies(subscriptions.size(), true));
        }

        @Override
        public void unsubscribe(int packetId, List<Filter> filters) {
            client.unsubscribed(packetId, Collections.nCopies(filters.size(), subscribers.remove(client) != null));
        }

        @Override
        public void storedPubacks(int firstPacketId, int count) {
            for (int i = 0; i < count; i++) {
                storedAcknowledged(AckKind.PUBACK, PacketIds.after(firstPacketId, i));
            }
        }

        @Override
        public void storedAcknowledged(AckKind kind, int packetId) {
            if (kind == AckKind.PUBREC) {
                client.releaseStored(packetId);
            } else {
                calls.add("completed " + packetId);
            }
        }

        @Override
        public void reportWhenPublished() {
            client.allPublished();
        }

        @Override
        public ReplayHandle replay(ReplayRequest request, ReplayListener listener) {
            throw new AssertionError("the rig has no history");
        }

        @Override
        public void drained() {
            calls.add("drained");
        }

        @Override
        public void returnShared(InternalMessage message, DeliveryOptions options) {
            calls.add("returned " + message.topic());
        }

        @Override
        public void returnStored(InternalMessage message, DeliveryOptions options, int packetId) {
            returnShared(message, options);
        }

        @Override
        public void allowWill(boolean allowed, Runnable stored) {
            stored.run();
        }

        @Override
        public void closed(boolean graceful, boolean publishWill, long expirySeconds) {
            subscribers.remove(client);
            calls.add(publishWill ? "vanished" : "disconnected");
        }
    }
}
