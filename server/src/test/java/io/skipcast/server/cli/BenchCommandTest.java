package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.server.admin.Json;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Target;
import io.skipcast.server.bench.Workload;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchCommandTest {
    private static Embedded node;
    private static Path certificate;

    @TempDir
    static Path folder;

    @BeforeAll
    static void start() throws Exception {
        TestIdentity identity = TestIdentity.create(folder, "broker");
        certificate = identity.certificatePem();
        node = Embedded.start(
                null,
                builder -> builder.set("websocket.port", "0")
                        .set("mqtt.tls-port", "0")
                        .set("websocket.tls-port", "0")
                        .set("mqtt.receive-maximum", "4")
                        .set("tls.certificate-file", certificate.toString())
                        .set("tls.key-file", identity.keyPem().toString()));
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({
        "-s 7, 50, 350, 7",
        "-p 3 -s 3 -t 3 -q 1, 150, 150, 3",
        "-p 5 -s 2 -t 5 -f -q 2 -5, 250, 500, 2",
        "-p 2 -s 3 -t 700 -q 1 -5, 100, 100, 700",
        "-p 3 -s 2 -r 2000, 150, 300, 2",
        "-s 2 -b 600000 -w 8, 50, 100, 2",
        "-s 0 -q 1, 50, 0, 0"
    })
    void countsEveryMessage(String flags, int published, int delivered, int subscriptions) throws IOException {
        JsonNode result = bench(node.mqttPort(), flags + " -n 50 --json").json();

        assertThat(result.path("published").asInt()).isEqualTo(published);
        assertThat(result.path("delivered").asInt()).isEqualTo(delivered);
        assertThat(result.at("/setup/subscriptions").asInt()).isEqualTo(subscriptions);
        assertThat(result.at("/latencyMillis/p50").asDouble() > 0).isEqualTo(delivered > 0);
    }

    @ParameterizedTest
    @CsvSource({"WEBSOCKET, true, false", "MQTT_TLS, false, true", "WEBSOCKET_TLS, true, true"})
    void speaksEveryTransport(Port port, boolean websocket, boolean tls) throws IOException {
        String flags = (websocket ? "--websocket " : "") + (tls ? "--cafile " + certificate + " " : "");
        for (int bytes : new int[] {17, 300_001}) {
            Cli run = bench(node.broker().port(port).orElseThrow(), flags + "-s 2 -q 1 -n 10 --json -b " + bytes);

            assertThat(run.json().path("delivered").asInt()).isEqualTo(20);
        }
    }

    @Test
    void deletesItsPersistentSessions() {
        assertThat(bench(node.mqttPort(), "-s 3 -q 1 -k -n 5").output()).contains("15, at", "0 lost, 0 repeated");

        await().atMost(Machine.PATIENCE)
                .untilAsserted(() -> assertThat(
                                node.meters().get("skipcast.sessions").gauge().value())
                        .isZero());
    }

    @Test
    void failsWhenMessagesAreLost() throws IOException {
        try (Embedded other = Embedded.start(null, builder -> {})) {
            Cli run = Cli.run(
                    "bench", "-P", node.mqttPort(), "-S", other.mqttPort(), "-s", 3, "-n", 5, "-D", 1, "--json");

            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err()).contains("skipcast: 15 lost");
            assertThat(Json.read(run.out()).path("lost").asInt()).isEqualTo(15);
        }
    }

    @Test
    void checksWhatThoseWhoJoinAreOwed() throws IOException {
        JsonNode result =
                bench(node.mqttPort(), "--churn 50 -r 200 -W 0 -d 0.5 --json").json();

        assertThat(result.path("delivered").asInt())
                .isGreaterThan(result.path("published").asInt());
    }

    @Test
    void aLoadRunsAgainOnItsConnections() throws IOException {
        try (Load load = new Load(
                Target.of(List.of("-P", "" + node.mqttPort())), Workload.of("-s 2 -r 2000 -n 50 -D 60"), line -> {})) {
            assertThat(load.run().delivered()).isEqualTo(100);
            assertThat(load.run().delivered()).isEqualTo(200);
        }
    }

    @Test
    void saysWhyItCannotConnect() throws IOException {
        try (Socket deaf = Machine.deafPort()) {
            assertStops(bench(deaf.getLocalPort(), "-n 1"), 1, "Connection refused");
        }
        assertStops(bench(node.broker().port(Port.MQTT_TLS).orElseThrow(), "--tls -n 1"), 1, "certification path");
    }

    @ParameterizedTest
    @CsvSource({
        "-b 15, --payload is from 16",
        "-q 3, --qos is from 0 to 2",
        "--churn 5 -t 2, --churn needs one publisher and one topic",
        "-d NaN, --seconds is from 0",
        "-S 70000, is no port",
        "--cafile absent.pem, --cafile",
        "-s 1000000 -t 1000000 -f, half of the heap"
    })
    void refusesFlagsThatMakeNoSense(String flags, String reason) {
        assertStops(bench(node.mqttPort(), flags), 2, reason);
    }

    private static void assertStops(Cli run, int status, String reason) {
        assertThat(run.err()).contains(reason);
        assertThat(run.status()).isEqualTo(status);
    }

    private static Cli bench(int port, String flags) {
        return Cli.run((Object[]) ("bench -D 60 -P " + port + " " + flags).split(" "));
    }
}
