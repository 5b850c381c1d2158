package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.broker.testing.Programs;
import io.skipcast.server.admin.Json;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MqttCommandsTest {
    private static Embedded node;

    /** Lets in anyone without a name, and ann with her password. Nobody may touch "secret". */
    private static final class Rules implements Authenticator, Authorizer {
        @Override
        public String name() {
            return "rules";
        }

        @Override
        public CompletionStage<Verdict> authenticate(Credentials credentials) {
            String login = credentials.username().orElse("") + ":"
                    + new String(credentials.password().orElse(new byte[0]), StandardCharsets.UTF_8);
            return CompletableFuture.completedFuture(
                    login.equals(":") || login.equals("ann:pw") ? Verdict.allow("ann") : Verdict.deny());
        }

        @Override
        public CompletionStage<Boolean> mayPublish(Identity client, String topic) {
            return CompletableFuture.completedFuture(!topic.equals("secret"));
        }

        @Override
        public CompletionStage<Boolean> maySubscribe(Identity client, String filter) {
            return mayPublish(client, filter);
        }
    }

    @BeforeAll
    static void start() {
        node = Embedded.start(null, builder -> builder.plugin(new Rules()));
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void linesArriveInOrder(int qos) {
        String lines =
                IntStream.range(0, 500).mapToObj(i -> "l\u00efne " + i + "\n").collect(Collectors.joining());
        CompletableFuture<Cli> subscriber = subscribe("lines" + qos, "-t", "lines/+", "-q", qos, "-C", 500);
        Cli.runWith(lines, Map.of(), "pub", "-p", node.mqttPort(), "-t", "lines/1", "-q", qos, "-l")
                .output();
        assertThat(subscriber.join().output()).isEqualToNormalizingNewlines(lines);
    }

    @Test
    void aSubscriberCanFilterAndPace() {
        String lines =
                IntStream.range(0, 20).mapToObj(i -> "{\"n\": " + i + "}\n").collect(Collectors.joining());
        CompletableFuture<Cli> subscriber = subscribe(
                "paced", "-t", "paced", "-C", 2, "--where", "json.n > 4 and json.n < 15", "--max-rate", "0.5");
        Cli.runWith(lines, Map.of(), "pub", "-p", node.mqttPort(), "-t", "paced", "-l")
                .output();
        assertThat(subscriber.join().output().lines()).containsExactly("{\"n\": 5}", "{\"n\": 14}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-5", "-r", "@file", "status", ""})
    void aMessageIsTextWhateverItLooksLike(String text) {
        CompletableFuture<Cli> subscriber = subscribe("text" + text, "-t", "text", "-v", "-N", "-C", 1);
        run("pub", "-h", "localhost", "-t", "text", "-m", text, "-u", "ann", "-P", "pw")
                .output();
        assertThat(subscriber.join().output()).isEqualTo("text " + text);
    }

    @Test
    void aRetainedFileComesBackAsJson(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("payload"), new byte[] {-1, 0, 1});
        run("pub", "-t", "kept", "-f", file, "-r", "-q", 1).output();
        assertThat(run("sub", "-t", "kept", "-q", 1, "-C", 1, "--json").json())
                .isEqualTo(
                        Json.read("{\"topic\": \"kept\", \"qos\": 1, \"retain\": true, \"payloadBase64\": \"/wAB\"}"));
        run("sub", "-t", "kept", "-R", "-C", 1, "-W", 1).assertFails(1, "only 0 of 1");
    }

    @Test
    void aKeptSessionGetsWhatWasNotPrinted() {
        CompletableFuture<Cli> first = subscribe("keeper", "-c", "-t", "queue", "-q", 1, "-C", 1);
        Cli.runWith("1\n2\n3\n", Map.of(), "pub", "-p", node.mqttPort(), "-t", "queue", "-q", 1, "-l")
                .output();
        assertThat(first.join().output()).isEqualToIgnoringNewLines("1");
        assertThat(run("sub", "-i", "keeper", "-c", "-t", "queue", "-q", 1, "-C", 2, "-W", 30)
                        .output())
                .isEqualToIgnoringNewLines("23");
    }

    @Test
    void aRefusalIsOneLineWithTheBrokersReason() {
        run("pub", "-t", "a", "-n", "-u", "ann", "-P", "wrong")
                .assertFails(1, "cannot connect", "(bad user name or password)", "-P");
        run("pub", "-t", "secret", "-n", "-q", 1).assertFails(1, "not authorized");
        run("pub", "-t", "secret", "-n", "-q", 2).assertFails(1, "not authorized");
        run("sub", "-t", "fine", "-t", "secret").assertFails(1, "secret", "not authorized");
        Cli.runWith("x".repeat(2 << 20), Map.of(), "pub", "-p", node.mqttPort(), "-t", "a", "-s")
                .assertFails(1, "not accepted");
    }

    @Test
    void aLostConnectionFails() {
        CompletableFuture<Cli> subscriber = subscribe("dropped", "-t", "quiet");
        node.broker().disconnect("dropped");
        subscriber.join().assertFails(1, "administrative action");
    }

    @Test
    void noBrokerIsOneLine() throws IOException {
        try (Socket deaf = Machine.deafPort()) {
            Cli.run("pub", "-p", deaf.getLocalPort(), "-t", "a", "-n").assertFails(1, "cannot connect", "-h and -p");
        }
    }

    @Test
    void badFlagsAreUsageErrors() {
        run("pub", "-t", "a/#", "-n").assertFails(2, "-t");
        run("pub", "-t", "a").assertFails(2, "-m");
        run("pub", "-t", "a", "-n", "-q", 3).assertFails(2, "0, 1 or 2");
        run("pub", "-t", "a", "-f", "no-such-file").assertFails(2, "no-such-file");
        run("pub", "-t", "a", "-n", "--cafile", "pom.xml").assertFails(2, "PEM");
        run("sub", "-t", "a/#/b").assertFails(2, "-t");
        run("sub").assertFails(2, "--topic", "skipcast sub --help");
    }

    @Test
    void bothSidesShowCertificates(@TempDir Path folder) throws Exception {
        Programs.require("openssl");
        Path certificate = folder.resolve("cert.pem");
        Path key = folder.resolve("key.pem");
        Machine.run(
                folder,
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=test",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key,
                "-out",
                certificate);
        try (Broker broker = Broker.builder()
                .set("mqtt.tls-port", "0")
                .set("tls.certificate-file", certificate.toString())
                .set("tls.key-file", key.toString())
                .set("tls.client-ca-file", certificate.toString())
                .set("tls.require-client-certificate", "true")
                .start()) {
            int port = broker.port(Port.MQTT_TLS).orElseThrow();
            Cli.run(
                            "pub",
                            "-p",
                            port,
                            "-t",
                            "a",
                            "-n",
                            "-q",
                            1,
                            "--cafile",
                            certificate,
                            "--cert",
                            certificate,
                            "--key",
                            key)
                    .output();
            Cli.run("pub", "-p", port, "-t", "a", "-n", "--cafile", certificate).assertFails(1, "cannot connect");
            Cli.run("pub", "-h", "localhost", "-p", port, "-t", "a", "-n", "--cafile", certificate)
                    .assertFails(1, "localhost", "the name in -h");
            run("pub", "-t", "a", "-n", "--cafile", certificate).assertFails(1, "the connection was closed", "TLS");
        }
    }

    /** Returns once the subscription is active. */
    private static CompletableFuture<Cli> subscribe(String clientId, Object... flags) {
        Object[] arguments = Stream.concat(Stream.of("sub", "-i", clientId, "-W", 60), Stream.of(flags))
                .toArray();
        CompletableFuture<Cli> result =
                CompletableFuture.supplyAsync(() -> run(arguments), task -> new Thread(task).start());
        await().atMost(Machine.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> node.broker().clients("", 100).stream()
                        .anyMatch(client -> client.clientId().equals(clientId) && client.subscriptions() > 0));
        return result;
    }

    private static Cli run(Object... arguments) {
        return Cli.run(Stream.concat(Stream.of(arguments), Stream.of("-p", node.mqttPort()))
                .toArray());
    }
}
