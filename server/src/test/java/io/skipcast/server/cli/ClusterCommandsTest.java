package io.skipcast.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Http;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The commands that answer for a whole cluster. They are given to broker a, about clients of broker b. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterCommandsTest {
    private static TestCluster cluster;
    private static AdminServer admin;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(
                2,
                (index, builder) -> builder.set("limits.client-queue", "1MiB").set("cluster.eviction-timeout", "12s"));
        admin = AdminServer.start(
                cluster.get(0), new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), AdminOptions.loopback(0));
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void anAbandonedSessionIsFoundAndDeleted() throws IOException {
        leaveSession("lost/1 +x", "lost/#");
        publish("lost/a", "one".getBytes(UTF_8), false);

        assertThat(run("sessions", "list", "--offline", "--backlog", "--prefix", "lost")
                        .output())
                .hasLineCount(2)
                .containsPattern("lost/1 \\+x +b +offline +1 +\\d+ +20\\S+Z +lost/#");
        assertThat(run("sessions", "list", "--user", "nobody", "--json").json().path("sessions"))
                .isEmpty();
        assertThat(run("sessions", "show", "lost/1 +x").output()).contains("offline since", "lost/#", "QoS 1");

        run("sessions", "delete", "lost/1 +x").output();
        run("sessions", "show", "lost/1 +x").assertFails(1, "no broker has a session");
    }

    @Test
    void aStalledSubscriberShowsItsOwnQueueAndDrops() throws IOException {
        try (Socket stalled = connect("stalled")) {
            stalled.getOutputStream().write(new byte[] {(byte) 0x82, 6, 0, 1, 0, 1, 's', 0});
            assertThat(stalled.getInputStream().readNBytes(5)).startsWith(0x90);

            await().atMost(Machine.PATIENCE).untilAsserted(() -> {
                IntStream.range(0, 16).forEach(i -> publish("s", new byte[128 << 10], false));
                JsonNode slowest =
                        run("sessions", "list", "--all", "--json").json().at("/sessions/0");
                assertThat(slowest.path("clientId").asText()).isEqualTo("stalled");
                assertThat(slowest.path("queuedBytes").asLong()).isGreaterThan(512 << 10);
                assertThat(slowest.at("/dropped/client_queue_full").asLong()).isPositive();
            });

            run("sessions", "disconnect", "stalled").output();
            run("sessions", "disconnect", "stalled").assertFails(1, "no client of that id");
        }
    }

    @Test
    void aFollowedClientShowsItsPacketsRefusalsAndDropsButNoSecret() throws IOException {
        String place = follow("").path("next").asText();
        Mqtt5BlockingClient client = client("followed", cluster.mqttPort(1));
        client.connectWith()
                .restrictions()
                .maximumPacketSize(500)
                .applyRestrictions()
                .simpleAuth()
                .username("ann")
                .password("s3cret".getBytes(UTF_8))
                .applySimpleAuth()
                .send();
        client.subscribeWith().topicFilter("f/#").qos(MqttQos.AT_LEAST_ONCE).send();
        assertThatThrownBy(() ->
                        client.subscribeWith().topicFilter("$with/max-rate=x/f").send())
                .hasMessageContaining("SUBACK");
        publish("f/large", new byte[1_000], false);
        client.publishWith()
                .topic("f/own")
                .qos(MqttQos.AT_LEAST_ONCE)
                .payload("s3cret".getBytes(UTF_8))
                .send();
        client.disconnect();

        await().atMost(Machine.PATIENCE)
                .untilAsserted(() -> assertThat(follow(place)
                                .path("events")
                                .valueStream()
                                .map(event -> String.join(
                                        " ",
                                        event.path("broker").asText(),
                                        event.path("kind").asText(),
                                        event.path("text").asText()))
                                .collect(Collectors.joining("\n")))
                        .containsSubsequence(
                                "b in CONNECT MQTT_5",
                                "user=\"ann\"",
                                "b out CONNACK session-present=false code=0x00",
                                "b in SUBSCRIBE",
                                "\"f/#\" qos=1",
                                "b out SUBACK",
                                "code=0x01",
                                "b refused SUBSCRIBE",
                                "max-rate",
                                "b dropped too_large_for_client bytes=1000",
                                "b out PUBLISH",
                                "f/own",
                                "b in DISCONNECT",
                                "b closed")
                        .contains("b in PUBLISH", "b out PUBACK")
                        .doesNotContain("s3cret"));
    }

    @Test
    void followAttachesToAClientThatIsConnectedAlready() throws Exception {
        try (Socket socket = connect("pinging")) {
            CompletableFuture<Cli> command = CompletableFuture.supplyAsync(
                    () -> run("follow", "pinging", "--count", 3), task -> new Thread(task).start());
            await().atMost(Machine.PATIENCE).until(() -> {
                socket.getOutputStream().write(new byte[] {(byte) 0xC0, 0});
                return command.isDone();
            });
            assertThat(command.get().output())
                    .hasLineCount(3)
                    .containsPattern("b +in +PINGREQ")
                    .containsPattern("b +out +PINGRESP");
        }
    }

    @Test
    void retainedMessagesAreListedShownAndDeleted() throws IOException {
        publish("r/text", "caf\u00e9\u001b[2J".getBytes(UTF_8), true);
        publish("r/bytes", new byte[] {-1, 0}, true);

        assertThat(run("retained", "list", "r/#").output()).hasLineCount(3).containsPattern("r/bytes +\\d +2 +never");
        assertThat(run("retained", "list", "r/#", "--limit", 1).err()).contains("--limit");
        assertThat(run("retained", "show", "r/text").output()).contains("caf\u00e9\\u001b[2J");
        assertThat(run("retained", "show", "r/bytes").output()).contains("base64", "/wA=");

        run("retained", "delete", "r/#").assertFails(2, "--yes");
        assertThat(run("retained", "delete", "r/#", "--yes").output()).contains("Deleted 2");
        run("retained", "show", "r/text").assertFails(1, "no retained message");
    }

    @Test
    void aBackupOfTwoBrokersRestoresIntoOneAndABadFileChangesNothing(@TempDir Path folder) throws Exception {
        leaveSession("saved", "saved/#");
        byte[] payload = new byte[100_000];
        new Random(1).nextBytes(payload);
        IntStream.range(0, 20).forEach(i -> publish("saved/" + i, payload, true));
        Path file = folder.resolve("backup");

        assertThat(run("backup", file).output()).contains("20 queued messages", "as of 20");
        assertThat(folder.toFile().list()).containsExactly("backup");
        run("backup", folder).assertFails(2, "not a plain file");
        run("sessions", "delete", "saved").output();

        byte[] bytes = Files.readAllBytes(file);
        Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 1));
        bytes[1_000] ^= 1;
        Path damaged = Files.write(folder.resolve("damaged"), bytes);
        try (Embedded lone = Embedded.start(null, builder -> {})) {
            Map.of(cut, "is cut off", damaged, "is damaged").forEach((bad, words) -> {
                Cli refused = runOn(lone.admin(), "restore", bad);
                assertThat(refused.status()).isEqualTo(1);
                assertThat(refused.err()).contains(words);
            });
            assertThat(runOn(lone.admin(), "restore", file, "--check").output()).contains("is whole");
            assertThat(lone.send("POST /api/v1/restore").status()).isEqualTo(400);
            assertThat(lone.broker().clients("", 1)).isEmpty();

            assertThat(runOn(lone.admin(), "restore", file).output()).containsPattern("Retained messages +20 +0 +0");

            Mqtt5BlockingClient client = client("saved", lone.mqttPort());
            try (Mqtt5BlockingClient.Mqtt5Publishes received = client.publishes(MqttGlobalPublishFilter.ALL)) {
                assertThat(client.connectWith().cleanStart(false).send().isSessionPresent())
                        .isTrue();
                for (int i = 0; i < 20; i++) {
                    Mqtt5Publish message =
                            received.receive(30, TimeUnit.SECONDS).orElseThrow();
                    assertThat(message.getTopic()).hasToString("saved/" + i);
                    assertThat(message.getPayloadAsBytes()).isEqualTo(payload);
                }
            }
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void theSurvivorOfTwoSaysWhomItWaitsForAndGoesOnWhenTold() throws IOException {
        publish("kept", new byte[1], true);
        await().atMost(Machine.PATIENCE)
                .untilAsserted(() -> assertThat(run("status").output())
                        .containsPattern("a +ready .*yes .* MiB of .*\\Rb +ready .*yes .* MiB of "));
        run("declare-gone", "b").assertFails(2, "--yes");
        run("declare-gone", "b", "--yes").assertFails(1, "does not wait");

        try (AdminServer survivor = AdminServer.start(
                cluster.get(1), new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), AdminOptions.loopback(0))) {
            Inspection.of(cluster.get(0)).fail(Thread.currentThread(), new InternalError("the test ends this broker"));
            await().atMost(Machine.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(runOn(survivor, "status").output())
                            .contains("declare-gone")
                            .containsPattern("a +missing"));

            runOn(survivor, "declare-gone", "a", "--yes").output();

            cluster.get(1).awaitReady(Machine.PATIENCE);
            assertThat(runOn(survivor, "retained", "list", "kept").output()).hasLineCount(2);
            assertThat(Http.send(survivor.url(), "GET /api/v1/brokers")
                            .json()
                            .path("events")
                            .valueStream()
                            .map(event -> event.path("kind").asText() + " "
                                    + event.path("broker").asText()))
                    .containsSubsequence("joined b", "evicted b", "declared_gone a", "joined b");
        }
    }

    private static JsonNode follow(String after) throws IOException {
        return Http.send(admin.url(), "POST /api/v1/session/follow?id=followed&after=" + after)
                .json();
    }

    /** A clean MQTT 3 session on broker b, which reads only when the test does. */
    private static Socket connect(String clientId) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4 << 10);
        socket.setSoTimeout(30_000);
        socket.connect(new InetSocketAddress("127.0.0.1", cluster.mqttPort(1)));
        int length = clientId.length();
        socket.getOutputStream()
                .write(new byte[] {0x10, (byte) (12 + length), 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, (byte) length});
        socket.getOutputStream().write(clientId.getBytes(UTF_8));
        assertThat(socket.getInputStream().readNBytes(4)).containsExactly(0x20, 2, 0, 0);
        return socket;
    }

    private static void leaveSession(String clientId, String filter) {
        Mqtt5BlockingClient client = client(clientId, cluster.mqttPort(1));
        client.connectWith().cleanStart(false).sessionExpiryInterval(3_600).send();
        client.subscribeWith().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).send();
        client.disconnect();
        await().atMost(Machine.PATIENCE)
                .until(() -> run("sessions", "show", clientId).output().contains("offline"));
    }

    private static Mqtt5BlockingClient client(String clientId, int port) {
        return Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost("127.0.0.1")
                .serverPort(port)
                .buildBlocking();
    }

    private static void publish(String topic, byte[] payload, boolean retain) {
        Message message = Message.builder(topic)
                .payload(payload)
                .qos(Qos.AT_LEAST_ONCE)
                .retain(retain)
                .build();
        cluster.get(0).publish(message).toCompletableFuture().join();
    }

    private static Cli run(Object... arguments) {
        return runOn(admin, arguments);
    }

    private static Cli runOn(AdminServer server, Object... arguments) {
        return Cli.run(Stream.concat(Stream.of(arguments), Stream.of("--admin", server.url()))
                .toArray());
    }
}
