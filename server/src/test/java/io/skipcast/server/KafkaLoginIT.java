package io.skipcast.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.ServeProcess;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar has all that Kafka's logins need, and finds the rest in its plugin folder. */
class KafkaLoginIT {
    private static final String SECURITY = "org.apache.kafka.common.security.";
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String SCRAM_LOGIN = SECURITY + "scram.ScramLoginModule required";
    private static final String OAUTH_LOGIN = SECURITY + "oauthbearer.OAuthBearerLoginModule required";
    private static final String HANDLER = """
        package example;
        import java.util.*;
        import javax.security.auth.callback.*;
        import javax.security.auth.login.AppConfigurationEntry;
        public class Login implements org.apache.kafka.common.security.auth.AuthenticateCallbackHandler {
            public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {}
            public void close() {}
            public void handle(Callback[] callbacks) {
                for (Callback callback : callbacks) {
                    if (callback instanceof NameCallback name) name.setName("bridge");
                    if (callback instanceof PasswordCallback password) password.setPassword("sesame".toCharArray());
                }
            }
        }
        """;

    @TempDir
    static Path folder;

    private static LocalKafka kafka;
    private static HttpServer provider;

    @BeforeAll
    static void startKafkaAndATokenProvider() throws Exception {
        RsaJsonWebKey key = RsaJwkGenerator.generateJwk(2048);
        key.setKeyId("only");
        String keysUrl = Files.writeString(folder.resolve("keys.json"), new JsonWebKeySet(key).toJson())
                .toUri()
                .toString();
        System.setProperty(ALLOWED_URLS, keysUrl);
        kafka = new LocalKafka(folder.resolve("kafka"))
                .listener("SASL_PLAINTEXT")
                .set("sasl.enabled.mechanisms", "SCRAM-SHA-256,OAUTHBEARER")
                .set("listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config", SCRAM_LOGIN + ";")
                .set("listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config", OAUTH_LOGIN + ";")
                .set(
                        "listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class",
                        SECURITY + "oauthbearer.OAuthBearerValidatorCallbackHandler")
                .set("sasl.oauthbearer.jwks.endpoint.url", keysUrl)
                .set("sasl.oauthbearer.expected.issuer", "provider")
                .set("sasl.oauthbearer.expected.audience", "kafka")
                .start();
        try (Admin admin = kafka.admin()) {
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                            "bridge", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "sesame")))
                    .all()
                    .get();
        }
        kafka.createTopic("scores", 1);
        String token = token(key);
        provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        provider.createContext("/token", exchange -> {
            byte[] body = ("{\"access_token\":\"" + token + "\"}").getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        provider.start();
    }

    @AfterAll
    static void stopThem() {
        provider.stop(0);
        kafka.close();
        System.clearProperty(ALLOWED_URLS);
    }

    @Test
    void scram() throws Exception {
        assertThatItReads(
                "scram",
                "sasl.mechanism=SCRAM-SHA-256",
                "sasl.jaas.config=" + SCRAM_LOGIN + " username=\"bridge\" password=\"sesame\";");
    }

    @Test
    void oauth() throws Exception {
        assertThatItReads(
                "oauth",
                "sasl.mechanism=OAUTHBEARER",
                "sasl.jaas.config=" + OAUTH_LOGIN + " clientId=\"bridge\" clientSecret=\"sesame\";",
                "sasl.login.callback.handler.class=" + SECURITY + "oauthbearer.OAuthBearerLoginCallbackHandler",
                "sasl.oauthbearer.token.endpoint.url=" + tokenUrl());
    }

    @Test
    void aHandlerFromAPluginJar() throws Exception {
        Path source = Files.writeString(folder.resolve("Login.java"), HANDLER);
        Path jar = Files.createDirectories(folder.resolve("handler/plugins")).resolve("login.jar");
        assertThat(run(
                        "javac",
                        "-proc:none",
                        "-cp",
                        "target/skipcast.jar",
                        "-d",
                        folder.resolve("classes").toString(),
                        source.toString()))
                .isZero();
        assertThat(run(
                        "jar",
                        "cf",
                        jar.toString(),
                        "-C",
                        folder.resolve("classes").toString(),
                        "."))
                .isZero();

        assertThatItReads(
                "handler",
                "sasl.mechanism=SCRAM-SHA-256",
                "sasl.jaas.config=" + SCRAM_LOGIN + ";",
                "sasl.client.callback.handler.class=example.Login");
    }

    private static void assertThatItReads(String name, String... login) throws Exception {
        List<String> flags = new ArrayList<>();
        Stream.of("[0].from=scores", "[0].to=t", "[1].from=mistyped", "[1].to=t")
                .forEach(setting -> flags.addAll(List.of("--set", "kafka.in" + setting)));
        Stream.concat(
                        Stream.of(
                                "bootstrap.servers=" + kafka.address("SASL_PLAINTEXT"),
                                "security.protocol=SASL_PLAINTEXT",
                                "group.id=" + name),
                        Stream.of(login))
                .forEach(property -> flags.addAll(List.of("--set", "kafka.properties." + property)));
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-D" + ALLOWED_URLS + "=" + tokenUrl(),
                "-jar",
                Path.of("target/skipcast.jar").toAbsolutePath().toString());
        try (ServeProcess broker = ServeProcess.start(java, folder.resolve(name), flags.toArray(String[]::new))) {
            await().atMost(Duration.ofSeconds(40))
                    .untilAsserted(() -> assertThat(
                                    Cli.run("status", "--admin", broker.admin()).output())
                            .containsPattern("in scores +running")
                            .containsPattern("in mistyped +no-topic .*Kafka has no topic mistyped"));
        }
    }

    private static int run(String tool, String... arguments) {
        return ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments);
    }

    private static String tokenUrl() {
        return "http://127.0.0.1:" + provider.getAddress().getPort() + "/token";
    }

    private static String token(RsaJsonWebKey key) throws JoseException {
        JwtClaims claims = new JwtClaims();
        claims.setSubject("bridge");
        claims.setIssuer("provider");
        claims.setAudience("kafka");
        claims.setIssuedAtToNow();
        claims.setExpirationTimeMinutesInTheFuture(60);
        JsonWebSignature token = new JsonWebSignature();
        token.setPayload(claims.toJson());
        token.setAlgorithmHeaderValue("RS256");
        token.setKeyIdHeaderValue(key.getKeyId());
        token.setKey(key.getPrivateKey());
        return token.getCompactSerialization();
    }
}
