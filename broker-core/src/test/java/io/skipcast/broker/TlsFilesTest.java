package io.skipcast.broker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.broker.testing.LogCapture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsFilesTest {
    @TempDir
    static Path folder;

    private static TestIdentity first;
    private static TestIdentity second;

    @BeforeAll
    static void createFiles() throws Exception {
        first = TestIdentity.create(folder, "first");
        second = TestIdentity.create(folder, "second");
        String certificate = Files.readString(first.certificatePem());
        String key = Files.readString(first.keyPem());
        Files.writeString(folder.resolve("reversed.crt"), Files.readString(second.certificatePem()) + certificate);
        Files.writeString(folder.resolve("encrypted.key"), key.replace("PRIVATE", "ENCRYPTED PRIVATE"));
        Files.writeString(folder.resolve("cut.crt"), certificate.replaceFirst("\n.{40}", "\n"));
        Files.writeString(folder.resolve("both.pem"), "\uFEFFBag Attributes\r\n" + certificate + key);
        Files.writeString(folder.resolve("empty"), "");
    }

    @ParameterizedTest
    @CsvSource({
        "first.crt, second.key, tls.key-file, does not match the certificate of CN=first",
        "reversed.crt, first.key, tls.key-file, own certificate first",
        "first.key, first.crt, tls.certificate-file, holds a private key",
        "first.crt, first.crt, tls.key-file, holds a certificate",
        "first.crt, encrypted.key, tls.key-file, passphrase",
        "first.p12, first.key, tls.certificate-file, is not PEM",
        "cut.crt, first.key, tls.certificate-file, damaged",
        "empty, first.key, tls.certificate-file, no certificate",
        "first.crt, missing, tls.key-file, no such file"
    })
    void aMistakeInPemNamesItsCause(String certificate, String key, String setting, String cause) {
        assertThatThrownBy(pem(certificate, key)::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(setting, cause);
    }

    @ParameterizedTest
    @CsvSource({
        "first.p12, wrong, tls.keystore-password",
        "first.crt, password, not a PKCS#12",
        "missing, password, can be read"
    })
    void aMistakeInAKeystoreNamesItsCause(String file, String password, String cause) {
        Broker.Builder builder = Broker.builder()
                .set("mqtt.tls-port", "0")
                .set("tls.keystore-file", folder.resolve(file).toString())
                .set("tls.keystore-password", password);
        assertThatThrownBy(builder::check).isInstanceOf(ConfigException.class).hasMessageContaining(cause);
    }

    @Test
    void oneFileMayHoldBothAsAnEditorSavesIt() throws Exception {
        try (Broker broker = pem("both.pem", "both.pem").start()) {
            connect(broker, first);
        }
    }

    @Test
    void aCertificateWithoutItsKeyIsRefusedAndTheOldPairStaysUntilTheKeyFollows() throws Exception {
        Path certificate = Files.copy(first.certificatePem(), folder.resolve("live.crt"));
        Path key = Files.copy(first.keyPem(), folder.resolve("live.key"));
        try (Broker broker = pem("live.crt", "live.key").start();
                LogCapture log = new LogCapture()) {
            Files.copy(second.certificatePem(), certificate, StandardCopyOption.REPLACE_EXISTING);
            log.awaitLine("Kept the old TLS files", "does not match");
            connect(broker, first);

            Files.copy(second.keyPem(), key, StandardCopyOption.REPLACE_EXISTING);
            log.awaitLine("Reloaded the TLS files");
            connect(broker, second);
        }
    }

    private static Broker.Builder pem(String certificate, String key) {
        return Broker.builder()
                .set("mqtt.tls-port", "0")
                .set("tls.certificate-file", folder.resolve(certificate).toString())
                .set("tls.key-file", folder.resolve(key).toString());
    }

    private static void connect(Broker broker, TestIdentity trusted) throws Exception {
        int port = broker.port(Port.MQTT_TLS).orElseThrow();
        try (RawClient client =
                new RawClient(trusted.trustedBy(null).getSocketFactory().createSocket("127.0.0.1", port))) {
            client.connect(Packets.hello(Version.MQTT_5, "c")).ping();
        }
    }
}
