package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A broker on loopback with its access files in a folder, and the clients that a test has opened to it. */
final class SecuredBroker implements AutoCloseable {
    private final Path folder;
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final List<RawClient> clients = new ArrayList<>();
    final Broker.Builder builder = Broker.builder()
            .set("mqtt.port", "0")
            .set("limits.login-failures", "100000")
            .meterRegistry(meters);
    Broker broker;

    SecuredBroker(Path folder) {
        this.folder = folder;
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
    }

    /** A password file in which each user's password is its name and "-secret". */
    static String passwords(String... users) {
        return Stream.of(users).map(user -> entry(user, user + "-secret")).collect(Collectors.joining());
    }

    static String entry(String user, String password) {
        return PasswordFile.edit("", user, PasswordHash.of(password.getBytes(UTF_8), 101));
    }

    /** An empty user is anonymous. */
    static Packets.Hello as(String user, String clientId) {
        Packets.Hello hello = hello(Version.MQTT_5, clientId);
        return user.isEmpty() ? hello : hello.login(user, user + "-secret");
    }

    SecuredBroker set(String key, String value) {
        builder.set(key, value);
        return this;
    }

    SecuredBroker file(String key, String text) {
        return set(key, write(key, text).toString());
    }

    Path write(String key, String text) {
        try {
            return Files.writeString(folder.resolve(key), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Changes a file, and waits until the broker has taken it. */
    void rewrite(String key, String text) {
        long before = count("auth.reloads");
        write(key, text);
        soon().until(() -> count("auth.reloads") > before);
    }

    void start() {
        broker = builder.start();
    }

    int port() {
        return broker.port(Port.MQTT).orElseThrow();
    }

    RawClient connect(Packets.Hello hello) {
        RawClient client = RawClient.open(port());
        clients.add(client);
        return client.connect(hello);
    }

    int attempt(Packets.Hello hello) {
        try (RawClient client = RawClient.open(port())) {
            return client.attempt(hello).code();
        }
    }

    void publish(String topic, String text) {
        broker.publish(topic, text.getBytes(UTF_8), Qos.AT_LEAST_ONCE)
                .toCompletableFuture()
                .join();
    }

    long count(String name) {
        return (long) meters.get("skipcast." + name).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    long denied(String reason) {
        return (long) meters.get("skipcast.connections.denied")
                .tag("reason", reason)
                .functionCounter()
                .count();
    }

    @Override
    public void close() {
        clients.forEach(RawClient::close);
        if (broker != null) {
            broker.close();
        }
    }
}
