package io.skipcast.broker.conformance;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;

/** What the groups of conformance tests share. Each test has topics and client ids of its own. */
abstract class Rules {
    static final int NO_LOCAL = 0x04;
    static final int RETAIN_AS_PUBLISHED = 0x08;
    static final int RETAINED_IF_NEW = 0x10;
    static final int NO_RETAINED = 0x20;

    private static final AtomicInteger TESTS = new AtomicInteger();

    final Brokers brokers = ConformanceTest.brokers;
    final String topic = "t" + TESTS.incrementAndGet();

    private final List<RawClient> clients = new ArrayList<>();

    @AfterEach
    void closeClients() {
        clients.forEach(RawClient::close);
    }

    static void eventually(Runnable assertion) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(assertion::run);
    }

    String id(String name) {
        return topic + name;
    }

    Packets.Hello hello(String name) {
        return hello(Version.MQTT_5, name);
    }

    Packets.Hello hello(Version version, String name) {
        return Packets.hello(version, id(name));
    }

    RawClient open(int port) {
        RawClient client = RawClient.open(port);
        clients.add(client);
        return client;
    }

    RawClient near(Packets.Hello hello) {
        return open(brokers.nearPort()).connect(hello);
    }

    RawClient far(Packets.Hello hello) {
        return open(brokers.farPort()).connect(hello);
    }

    RawClient publisher() {
        return near(hello("publisher" + clients.size()));
    }

    RawClient subscriber(String filter, int options) {
        return far(hello("subscriber" + clients.size())).subscribe(filter, options);
    }

    /** All that the subscriber has been sent by now, found by publishing a last message to the test's topic. */
    List<String> receivedBy(RawClient subscriber) {
        publisher().publish(post(topic, "end").qos(1));
        return subscriber.receiveUntil("end");
    }

    /** Ends the connection, and waits until the broker knows. */
    void leave(RawClient client, Broker broker, String name) {
        client.disconnect();
        awaitOffline(broker, name);
    }

    void awaitOffline(Broker broker, String name) {
        eventually(() -> assertThat(session(broker, name).filter(ClientStatus::connected))
                .isEmpty());
    }

    Optional<ClientStatus> session(Broker broker, String name) {
        return broker.clients(topic, 100).stream()
                .filter(client -> client.clientId().equals(id(name)))
                .findAny();
    }
}
