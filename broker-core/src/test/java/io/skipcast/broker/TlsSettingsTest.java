package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.publish;
import static io.skipcast.broker.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsSettingsTest {
    private static final String PASSWORD = "test-only";

    @TempDir
    Path folder;

    private Certificate generate(String name) throws Exception {
        Path store = folder.resolve(name + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-genkeypair -keyalg EC -alias broker -ext san=ip:127.0.0.1".split(" ")));
        command.addAll(List.of("-dname", "CN=" + name, "-storepass", PASSWORD, "-keystore", store.toString()));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()).getCertificate("broker");
    }

    private static void shakeHands(int port, Certificate trusted) throws Exception {
        KeyStore anchors = KeyStore.getInstance("PKCS12");
        anchors.load(null, null);
        anchors.setCertificateEntry("broker", trusted);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(anchors);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port)) {
            socket.startHandshake();
        }
    }

    @Test
    void linksAndClientPortsUseTheCertificateAndPortsPickUpItsRenewal() throws Exception {
        Certificate first = generate("first");
        String pem = Base64.getMimeEncoder().encodeToString(first.getEncoded());
        Files.writeString(
                folder.resolve("ca.pem"), "-----BEGIN CERTIFICATE-----\n" + pem + "\n-----END CERTIFICATE-----\n");
        Files.writeString(folder.resolve("secret"), UUID.randomUUID().toString());
        Path config = Files.writeString(folder.resolve("broker.yaml"), """
                mqtt: {tls-port: 0}
                websocket: {tls-port: 0}
                tls: {keystore-file: first.p12, keystore-password: test-only}
                cluster: {secret-file: secret, tls-ca-file: ca.pem}
                """);

        try (TestCluster cluster = TestCluster.start(2, (index, builder) -> builder.configFile(config))) {
            Broker broker = cluster.get(0);
            BlockingQueue<Message> received = collect(cluster.get(1), "t");
            publish(broker, "t", "over TLS");
            assertThat(next(received).text()).isEqualTo("over TLS");
            assertThat(broker.cluster().brokers().get(0).websocket()).startsWith("wss://127.0.0.1:");
            for (Port port : List.of(Port.MQTT_TLS, Port.WEBSOCKET_TLS)) {
                shakeHands(broker.port(port).orElseThrow(), first);
            }

            Certificate renewed = generate("renewed");
            Files.move(folder.resolve("renewed.p12"), folder.resolve("first.p12"), StandardCopyOption.REPLACE_EXISTING);
            soon().ignoreExceptions()
                    .untilAsserted(() -> shakeHands(broker.port(Port.MQTT_TLS).orElseThrow(), renewed));
        }
    }
}
