package io.skipcast.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These only check settings, so nothing listens beyond loopback even if a guard breaks. */
class SafeDefaultsTest {
    private static Broker.Builder exposed() {
        return Broker.builder().bind("0.0.0.0").mqttPort(0);
    }

    @Test
    void beyondLoopbackClientsNeedAuthenticationOrAnExplicitWaiver() {
        assertThatThrownBy(exposed()::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("set auth.allow-anonymous to true");
        exposed().set("auth.allow-anonymous", "true").check();
        exposed()
                .plugin(new Authenticator() {
                    @Override
                    public String name() {
                        return "nobody";
                    }

                    @Override
                    public CompletionStage<Verdict> authenticate(Credentials credentials) {
                        return completedFuture(Verdict.deny());
                    }
                })
                .check();
    }

    @Test
    void beyondLoopbackAClusterNeedsItsSecret(@TempDir Path folder) throws IOException {
        Broker.Builder builder = Broker.builder().join("127.0.0.1:1").set("cluster.bind", "0.0.0.0");
        assertThatThrownBy(builder::check).hasMessageContaining("needs cluster.secret-file");

        Path secret = folder.resolve("secret");
        assertThatThrownBy(builder.set("cluster.secret-file", secret.toString())::check)
                .hasMessageContaining(secret.toString());
        Files.writeString(secret, UUID.randomUUID().toString());
        builder.check();
    }

    @ParameterizedTest
    @CsvSource({
        "cluster.lease, 5s, shorter than cluster.eviction-timeout",
        "mqtt.tls-port, 0, it needs either tls.certificate-file and tls.key-file",
        "tls.key-file, key.pem, no port uses TLS"
    })
    void settingsThatDoNotFitTogetherAreRefused(String key, String value, String message) {
        assertThatThrownBy(Broker.builder().set(key, value)::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }
}
