package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.testing.LogCapture;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.node.stats.Count;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.PfxOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS and the PROXY protocol. */
class ListenerTest {
    private static final Packets.Hello HELLO = hello(Version.MQTT_5, "c");

    @TempDir
    static Path directory;

    private static TestIdentity broker;
    private static TestIdentity other;

    private final List<ConnectAttempt> seen = new CopyOnWriteArrayList<>();
    private final Rig rig = new Rig(
            credentials -> {
                seen.add(credentials);
                return Gatekeeper.OPEN.admit(credentials);
            },
            Map.of());

    @BeforeAll
    static void createCertificates() throws Exception {
        broker = TestIdentity.create(directory, "broker");
        other = TestIdentity.create(directory, "other");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void tlsFromPemCarriesMessagesAndRefusesPlainText() throws Exception {
        int port = listen(new Tls(
                new PemKeyCertOptions()
                        .setCertPath(broker.certificatePem().toString())
                        .setKeyPath(broker.keyPem().toString()),
                null,
                false));

        try (RawClient client =
                        secure(port, broker.trustedBy(null)).connect(HELLO).subscribe("t", 0);
                RawClient plain = RawClient.open(port)) {
            assertThat(client.publish(post("t", new byte[300_000])).receive().body())
                    .hasSize(300_000);
            plain.greet(HELLO);
            rig.awaitCount(Count.HANDSHAKES_FAILED, 1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "tcp, true, TLS handshake, 1",
        "websocket, true, TLS handshake, 1",
        "websocket, false, WebSocket upgrade, 0"
    })
    void aClientOnTheWrongPortIsLoggedWithItsAddress(String kind, boolean secure, String action, int handshakes)
            throws Exception {
        Tls tls = new Tls(pkcs12(broker.pkcs12()), null, false);
        Listener listener = new Listener("127.0.0.1", 0, secure ? tls : null, false);
        int port = kind.equals("tcp")
                ? rig.transport.listenTcp(listener).await()
                : rig.transport
                        .listenWebSocket(listener, List.of(), endpoint -> request -> {})
                        .await();
        rig.transport.useTls(tls).await();

        try (LogCapture log = new LogCapture();
                Socket socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream().write(hello(Version.MQTT_5, "lost\r\n\r\n").bytes());

            log.awaitLine("Refused " + action, "address=\"127.0.0.1:" + socket.getLocalPort() + "\"");
            assertThat(rig.stats.get(Count.HANDSHAKES_FAILED)).isEqualTo(handshakes);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void tlsKeepsTheOrderThroughAFullSocketLargePayloadsAndNewKeys(String protocol) throws Exception {
        int port = listen(new Tls(pkcs12(broker.pkcs12()), null, false));
        SSLSocket socket = (SSLSocket) broker.trustedBy(null).getSocketFactory().createSocket("127.0.0.1", port);
        socket.setEnabledProtocols(new String[] {protocol});
        RawClient publisher = rig.connect("publisher");

        try (RawClient subscriber = new RawClient(socket).connect(HELLO).subscribe("t", 0)) {
            for (int largeBytes : List.of(15_000, 100_000)) {
                List<byte[]> sent = new ArrayList<>();
                Random random = new Random(largeBytes);
                while (rig.transport.slowestClients(1).await().isEmpty()) {
                    byte[] payload = new byte[sent.size() % 2 == 0 ? largeBytes : 100];
                    random.nextBytes(payload);
                    sent.add(payload);
                    publisher.publish(post("t", payload).qos(1));
                }
                for (byte[] payload : sent) {
                    assertThat(subscriber.receive().body()).isEqualTo(payload);
                }
                socket.startHandshake();
                subscriber.ping().ping();
            }
        }
    }

    @Test
    void aRequiredClientCertificateReachesTheGatekeeperAlsoAfterAReload() throws Exception {
        Tls tls = new Tls(pkcs12(broker.pkcs12()), trusting(other), true);
        int port = listen(tls);
        rig.transport.useTls(tls).await();

        secure(port, broker.trustedBy(other)).connect(HELLO).disconnect();
        assertThatThrownBy(() -> secure(port, broker.trustedBy(null)).connect(HELLO))
                .isInstanceOfAny(UncheckedIOException.class, AssertionError.class);

        rig.awaitCount(Count.HANDSHAKES_FAILED, 1);
        assertThat(seen).singleElement().extracting(ListenerTest::subject).isEqualTo("CN=other");
    }

    @Test
    void aReloadChangesTheCertificateAndKeepsConnections() throws Exception {
        int port = listen(new Tls(pkcs12(broker.pkcs12()), null, false));
        try (RawClient before = secure(port, broker.trustedBy(null)).connect(HELLO)) {
            rig.transport.useTls(new Tls(pkcs12(other.pkcs12()), null, false)).await();

            for (int eachLoop = 0; eachLoop < 2; eachLoop++) {
                secure(port, other.trustedBy(null)).connect(HELLO).disconnect();
            }
            before.ping();
        }
    }

    @Test
    void aSecureWebSocketShowsItsClientCertificate() throws Exception {
        Listener listener =
                new Listener("127.0.0.1", 0, new Tls(pkcs12(broker.pkcs12()), trusting(other), false), false);
        int port = rig.transport
                .listenWebSocket(listener, List.of(), endpoint -> request -> {})
                .await();

        HttpClient.newBuilder()
                .sslContext(broker.trustedBy(other))
                .build()
                .newWebSocketBuilder()
                .subprotocols("mqtt")
                .buildAsync(URI.create("wss://127.0.0.1:" + port + "/mqtt"), new WebSocket.Listener() {})
                .join()
                .sendBinary(ByteBuffer.wrap(HELLO.bytes()), true);

        Rig.eventually(() -> assertThat(seen)
                .singleElement()
                .extracting(ListenerTest::subject)
                .isEqualTo("CN=other"));
    }

    @Test
    void aProxyHeaderNamesTheClientAndIsRequired() {
        int port = rig.transport
                .listenTcp(new Listener("127.0.0.1", 0, null, true))
                .await();
        byte[] text = "PROXY TCP4 192.0.2.7 192.0.2.1 4000 1883\r\n".getBytes(UTF_8);
        byte[] binary = Packets.hex("0d0a0d0a000d0a515549540a 21 11 000c c0000208 c0000201 0fa1 075b");

        for (byte[] header : List.of(text, binary)) {
            try (RawClient client = RawClient.open(port)) {
                client.send(header, HELLO.bytes()).expectSuccess(PacketType.CONNACK, 0);
            }
        }
        try (RawClient direct = RawClient.open(port)) {
            direct.greet(hello(Version.MQTT_5, "no header\r\n")).expectClosed();
        }

        assertThat(seen)
                .extracting(client -> ConnectNegotiation.describe(client.address()))
                .containsExactly("192.0.2.7:4000", "192.0.2.8:4001");
    }

    @Test
    void aPortInUseFailsTheListener() {
        try (Rig second = new Rig()) {
            assertThatThrownBy(() -> second.transport
                            .listenTcp(Listener.plain("127.0.0.1", rig.port))
                            .await())
                    .isInstanceOf(BindException.class);
        }
    }

    @Test
    void thePortIsFreeAtTheMomentThatClosingCompletes() {
        for (int round = 0; round < 200; round++) {
            MqttTransport transport =
                    new MqttTransport(rig.node, rig, Gatekeeper.OPEN, rig.queues, rig.stats, TransportOptions.DEFAULTS);
            int port = transport.listenTcp(Listener.plain("127.0.0.1", 0)).await();
            boolean free =
                    transport.close().map(closed -> TestCluster.isFree(port)).await();
            assertThat(free).as("round %d", round).isTrue();
        }
    }

    private int listen(Tls tls) {
        return rig.transport.listenTcp(new Listener("127.0.0.1", 0, tls, false)).await();
    }

    private static PfxOptions pkcs12(Path file) {
        return new PfxOptions().setPath(file.toString()).setPassword(TestIdentity.PASSWORD);
    }

    private static PemTrustOptions trusting(TestIdentity signer) {
        return new PemTrustOptions().addCertPath(signer.certificatePem().toString());
    }

    private static RawClient secure(int port, SSLContext context) throws IOException {
        return new RawClient(context.getSocketFactory().createSocket("127.0.0.1", port));
    }

    private static String subject(ConnectAttempt credentials) {
        return credentials.certificate().getSubjectX500Principal().getName();
    }
}
