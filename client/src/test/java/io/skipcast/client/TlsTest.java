package io.skipcast.client;

import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.client;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.client.ClientException.Reason;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    private static final String PASSWORD = "for-tests";

    @TempDir
    static Path directory;

    private static Path keystore;
    private static Path ca;
    private static String pem;
    private static KeyManagerFactory keys;

    @BeforeAll
    static void makeCertificate() throws Exception {
        keystore = directory.resolve("broker.p12");
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-keystore",
                keystore.toString(),
                "-storepass",
                PASSWORD));
        command.addAll(List.of("-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1".split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(keystore.toFile(), PASSWORD.toCharArray());
        keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        pem = "-----BEGIN CERTIFICATE-----\r\n"
                + Base64.getMimeEncoder()
                        .encodeToString(store.getCertificate("a").getEncoded())
                + "\r\n-----END CERTIFICATE-----\r\n";
        ca = Files.writeString(directory.resolve("ca.pem"), pem);
    }

    @Test
    void checksTheCertificateAndTheHostName() throws Exception {
        try (Broker broker = broker().start()) {
            int port = broker.port(Port.MQTT_TLS).orElseThrow();
            Path savedByNotepad = Files.writeString(directory.resolve("wide.pem"), "Our CA\r\n" + pem, UTF_16);
            try (SkipcastClient client =
                    client("127.0.0.1:" + port).tls(savedByNotepad).connect()) {
                client.publish("a", new byte[1], Qos.AT_LEAST_ONCE);
            }
            assertFails(
                    Reason.NOT_AUTHORIZED,
                    "certification path",
                    () -> client("127.0.0.1:" + port).tls().connect());
            assertFails(
                    Reason.NOT_AUTHORIZED,
                    "localhost",
                    () -> client("localhost:" + port).tls(ca).connect());
        }
    }

    @Test
    void aSecureUrlTurnsTlsOnAndAPlainOneCannotTurnItOff() {
        try (Broker broker = broker().set("websocket.tls-port", "0")
                .set("websocket.origins", "https://app.example.com")
                .start()) {
            String webSocket = "127.0.0.1:" + broker.port(Port.WEBSOCKET_TLS).orElseThrow();
            for (String url : List.of(
                    "wss://" + webSocket,
                    "mqtts://127.0.0.1:" + broker.port(Port.MQTT_TLS).orElseThrow())) {
                try (SkipcastClient client = client(url).tls(ca).connect()) {
                    client.publish("a", new byte[200_000], Qos.AT_LEAST_ONCE);
                }
                assertFails(
                        Reason.NOT_AUTHORIZED,
                        "certification path",
                        () -> client(url).connect());
            }
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> client("ws://" + webSocket).tls(ca).connect())
                    .withMessageContaining("uses TLS");
        }
    }

    @Test
    void showsACertificateOfItsOwn() {
        try (Broker broker = broker().set("tls.client-ca-file", ca.toString())
                        .set("tls.require-client-certificate", "true")
                        .start();
                SkipcastClient client = client(
                                "127.0.0.1:" + broker.port(Port.MQTT_TLS).orElseThrow())
                        .tls(Pem.trust(ca), keys)
                        .connect()) {
            assertThat(client.broker()).isPresent();
        }
    }

    @Test
    void namesAFileThatHoldsNoCertificate() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client("127.0.0.1").tls(keystore))
                .withMessageContaining("broker.p12 holds no PEM certificate");
    }

    private static Broker.Builder broker() {
        return Fixtures.broker(0)
                .set("mqtt.tls-port", "0")
                .set("tls.keystore-file", keystore.toString())
                .set("tls.keystore-password", PASSWORD);
    }
}
