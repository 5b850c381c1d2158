package io.skipcast.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.examples.testing.Device;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the embedding samples of the README and the docs, as they are printed there. */
class EmbeddingSamplesTest {
    private final int port = TestCluster.freePort();
    private final byte[] bytes = {1};
    private final CompletableFuture<String> saved = new CompletableFuture<>();

    @TempDir
    Path folder;

    @Test
    void withKeys() throws Exception {
        try (Broker broker = Broker.builder()
                .set("mqtt.port", local("1883"))
                .set("data-dir", local("data"))
                .start()) {
            broker.subscribe("telemetry/#", message -> save(message.topic(), message.payload()));
            broker.publish("scores/42", bytes, Qos.AT_LEAST_ONCE);
            awaitShutdown();
        }
        assertItWorked();
    }

    @Test
    void withTypedSettings() throws Exception {
        try (Broker broker = Broker.builder()
                .mqttPort(local(1883))
                .dataDir(Path.of(local("data")))
                .start()) {
            broker.subscribe("telemetry/#", message -> save(message.topic(), message.payload()));
            broker.publish("scores/42", bytes, Qos.AT_LEAST_ONCE);
            awaitShutdown();
        }
        assertItWorked();
    }

    private void save(String topic, byte[] payload) {
        saved.complete(topic + "=" + new String(payload, StandardCharsets.UTF_8));
    }

    private void awaitShutdown() throws Exception {
        try (Device device = new Device(port)) {
            device.publish("telemetry/7", "21");
        }
        saved.get(30, TimeUnit.SECONDS);
    }

    private void assertItWorked() {
        assertThat(saved).isCompletedWithValue("telemetry/7=21");
        assertThat(folder.resolve("data")).isNotEmptyDirectory();
    }

    private String local(String printed) {
        return printed.equals("data") ? folder.resolve(printed).toString() : Integer.toString(port);
    }

    private int local(int printedPort) {
        return port;
    }
}
