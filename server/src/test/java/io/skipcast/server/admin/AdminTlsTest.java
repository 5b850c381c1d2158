package io.skipcast.server.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.server.node.Configuration;
import io.skipcast.server.node.StandaloneNode;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminTlsTest {
    @TempDir
    Path folder;

    @Test
    void theAdminPortSpeaksTlsAndTakesARenewedCertificate() throws Exception {
        TestIdentity first = TestIdentity.create(folder, "first");
        TestIdentity renewed = TestIdentity.create(folder, "renewed");
        Configuration configuration = configure(Map.of(
                "SKIPCAST_TLS__KEYSTORE_FILE",
                first.pkcs12().toString(),
                "SKIPCAST_TLS__KEYSTORE_PASSWORD",
                TestIdentity.PASSWORD));

        try (StandaloneNode node = StandaloneNode.start(configuration)) {
            String url = node.describe().replaceFirst(".* admin=", "");
            assertThat(url).startsWith("https://127.0.0.1:");
            assertThat(Cli.run("status", "--admin", url, "--cafile", first.certificatePem())
                            .output())
                    .contains("is ready");
            Cli.run("status", "--admin", url).assertFails(1, "--cafile");
            Cli.run("status", "--admin", url.replace("https", "http")).assertFails(1, "no answer");
            Cli.run("status", "--admin", url.replace("https", "http"), "--cafile", first.certificatePem())
                    .assertFails(2, "https://");

            Files.move(renewed.pkcs12(), first.pkcs12(), StandardCopyOption.REPLACE_EXISTING);
            await().atMost(Machine.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> Cli.run("status", "--admin", url, "--cafile", renewed.certificatePem())
                                    .status()
                            == 0);
        }
    }

    @Test
    void tlsWithNoCertificateIsRefused() {
        assertThatThrownBy(() -> configure(Map.of()).check())
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("admin.tls", "tls.certificate-file");
    }

    private Configuration configure(Map<String, String> files) {
        Map<String, String> environment = new HashMap<>(files);
        environment.put("SKIPCAST_ADMIN__TLS", "true");
        environment.put("SKIPCAST_DATA_DIR", folder.resolve("data").toString());
        Stream.of("MQTT", "WEBSOCKET", "ADMIN").forEach(port -> environment.put("SKIPCAST_" + port + "__PORT", "0"));
        return Configuration.load(environment, null, List.of());
    }
}
