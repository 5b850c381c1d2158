package io.skipcast.registry;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final Sample AVRO = Sample.named("avro");

    @TempDir
    Path directory;

    @Test
    void logsInWithAPassword() throws Exception {
        try (StubRegistry registry = new StubRegistry()) {
            registry.requiredHeaders = Map.of("Authorization", "Basic YW5uOnNlc2FtZQ==");
            assertAdmitted(registry.decoder("username=ann", "password=sesame"));
            assertRefused(registry.decoder("username=ann", "password=wrong"), "answers 401");
        }
    }

    @Test
    void logsInWithATokenAndFollowsItsFile() throws Exception {
        try (StubRegistry registry = new StubRegistry()) {
            registry.requiredHeaders = Map.of("Authorization", "Bearer new", "target-sr-cluster", "one");
            assertAdmitted(registry.decoder("token=new", "headers.target-sr-cluster=one"));

            Path file = Files.writeString(directory.resolve("token"), "old");
            RegistryDecoder decoder = registry.decoder("token-file=" + file, "headers.target-sr-cluster=one");
            assertRefused(decoder, "answers 401");
            Files.writeString(file, "\uFEFFnew\r\n");
            assertAdmitted(decoder);
        }
    }

    @Test
    void bothSidesProveThemselvesOverTls() throws Exception {
        TestIdentity server = TestIdentity.create(directory, "registry");
        TestIdentity broker = TestIdentity.create(directory, "broker");
        String trust = "ca-file=" + server.certificatePem();
        String keys = "keystore-file=" + broker.pkcs12();
        String password = "keystore-password=" + TestIdentity.PASSWORD;
        try (StubRegistry registry = StubRegistry.withTls(broker.trustedBy(server))) {
            assertAdmitted(registry.decoder(trust, keys, password));
            assertRefused(registry.decoder(keys, password), "SSLHandshakeException");
            assertRefused(registry.decoder(trust), "cannot be reached");
            String otherName = "url=" + registry.url().replace("127.0.0.1", "localhost");
            assertRefused(StubRegistry.read(otherName, trust, keys, password), "SSLHandshakeException");
            assertThatThrownBy(() -> registry.decoder(keys, "keystore-password=wrong"))
                    .hasMessageContaining("keystore-file: cannot be opened");
            assertThatThrownBy(() -> registry.decoder("ca-file=" + server.keyPem()))
                    .hasMessageContaining("ca-file: ");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            token=sesame                                           | url: a value is required
            url=127.0.0.1:8081                                     | url: expected an http or https URL
            url=http://127.0.0.1/?a=sesame                         | url: expected an http or https URL
            url=http://ann:sesame@127.0.0.1                        | url: give the login as username and password
            url=http://127.0.0.1;password=sesame                   | username: give both
            url=http://127.0.0.1;token=Bearer sesame               | token: expected the token alone
            url=http://127.0.0.1;token=sesame;token-file=t         | token: give only one
            url=http://127.0.0.1;token-file=no-such-file           | token-file: cannot be read
            url=http://127.0.0.1;headers.authorization=sesame      | use username and password
            url=http://127.0.0.1;headers.host=sesame               | headers.host: not a header
            url=http://127.0.0.1;ca-file=ca.pem                    | url: expected https
            url=https://127.0.0.1;ca-file=no-such-file             | ca-file: cannot be read
            """)
    void aWrongSettingIsNamedWithoutItsSecret(String settings, String problem) {
        assertThatThrownBy(() -> StubRegistry.read(settings.split(";")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(problem)
                .hasMessageNotContaining("sesame");
    }

    private static void assertAdmitted(RegistryDecoder decoder) {
        LookupTest.await()
                .ignoreException(RegistryUnavailableException.class)
                .until(() -> AVRO.decode(decoder).contains("u1"));
    }

    private static void assertRefused(RegistryDecoder decoder, String detail) {
        assertThatThrownBy(() -> AVRO.decode(decoder))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining(detail);
    }
}
