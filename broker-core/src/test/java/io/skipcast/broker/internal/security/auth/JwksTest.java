package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.testing.LogCapture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JwksTest extends TokenCase {
    private final LogCapture log = new LogCapture();
    private final AtomicInteger fetches = new AtomicInteger();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile HttpHandler answer = reply(503, "");
    private HttpServer provider;

    @BeforeEach
    void startProvider() throws IOException {
        provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        provider.setExecutor(threads);
        provider.createContext("/keys", exchange -> {
            HttpHandler now = answer;
            fetches.incrementAndGet();
            now.handle(exchange);
        });
        provider.start();
        site.set(JWKS_URL, "http://127.0.0.1:" + provider.getAddress().getPort() + "/keys")
                .set("auth.jwt.audience", "mqtt")
                .set("auth.jwt.issuer", "us")
                .set("auth.jwt.jwks-refresh", "1s");
    }

    @AfterEach
    void stopProvider() {
        ended.countDown();
        provider.stop(0);
        threads.shutdown();
        log.close();
    }

    @Test
    void keysRotateAndOutlastAnOutage() throws Exception {
        site.start();
        Packets.Hello old = bearing(sign(first, claims()));
        Packets.Hello rotated = bearing(sign(second, claims()));
        assertThat(site.attempt(old)).isEqualTo(UNAVAILABLE);

        answer = keys(first.toPublicJWK());
        soon().until(() -> site.attempt(old) == 0);
        assertThat(site.attempt(rotated)).isNotZero();

        answer = keys(second.toPublicJWK());
        soon().until(() -> site.attempt(rotated) == 0);
        assertThat(site.attempt(old)).isNotZero();

        answer = reply(503, "");
        int before = fetches.get();
        soon().until(() -> fetches.get() > before + 2);
        assertThat(site.attempt(rotated)).isZero();
    }

    @Test
    void aRemovedKeyGoesWithoutAnyLoginAndDespiteAFailedFetch() throws Exception {
        try (Workers workers = new Workers(new FatalErrors())) {
            answer = keys(first.toPublicJWK());
            JwksKeys keys = new JwksKeys(
                    URI.create("http://127.0.0.1:" + provider.getAddress().getPort() + "/keys"),
                    Duration.ofSeconds(1),
                    workers);
            keys.start();
            soon().until(() -> keys.current().size() == 1);
            answer = exchange -> {
                answer = keys();
                reply(503, "").handle(exchange);
            };
            soon().until(() -> keys.current().isEmpty());
        }
    }

    @Test
    void keysThatCannotBeTrustedAreLeftOutAndTheRestServe() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(512);
        KeyPair weak = generator.generateKeyPair();
        KeyPair edwards = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        byte[] encoded = edwards.getPublic().getEncoded();
        answer = keys(
                new RSAKey.Builder((RSAPublicKey) weak.getPublic())
                        .keyID("weak")
                        .build(),
                "{\"kty\":\"EC\",\"kid\":\"odd\",\"crv\":\"P-999\",\"x\":\"AA\",\"y\":\"AA\"}",
                new OctetKeyPair.Builder(Curve.Ed25519, Base64URL.encode(Arrays.copyOfRange(encoded, 12, 44))).build(),
                first.toPublicJWK());
        site.start();

        assertThat(site.attempt(bearing(sign(first, claims())))).isZero();
        assertThat(site.attempt(bearing(signBy("Ed25519", edwards.getPrivate(), JWSAlgorithm.EdDSA))))
                .isZero();
        assertThat(site.attempt(bearing(signBy("SHA256withRSA", weak.getPrivate(), JWSAlgorithm.RS256))))
                .isNotZero();
        log.awaitLine("weak", "2048 bits", "odd");
    }

    @Test
    void everyWrongAnswerIsLogged() {
        answer = reply(200, "<html>Sign in</html>");
        site.start();
        log.awaitLine("auth.jwt.jwks-url", "not a key set in JSON");
        answer = reply(200, "{\"issuer\": \"us\"}");
        log.awaitLine("has no");
        answer = redirect("ftp://127.0.0.1/keys");
        log.awaitLine("redirects to an address that cannot be trusted");
        assertThatThrownBy(() -> JwksDownload.requireTrustworthy(URI.create("http://keys.invalid/")))
                .hasMessageContaining("https");
    }

    @Test
    void aRedirectThatIsAsSafeIsFollowed() throws Exception {
        provider.createContext("/moved", keys(first.toPublicJWK()));
        answer = redirect("/moved");
        site.start();
        assertThat(site.attempt(bearing(sign(first, claims())))).isZero();
    }

    @Test
    void anAnswerThatNeverEndsHoldsUpNoKnownKey() throws Exception {
        answer = keys(first.toPublicJWK());
        site.start();
        Packets.Hello known = bearing(sign(first, claims()));
        assertThat(site.attempt(known)).isZero();

        CountDownLatch stuck = new CountDownLatch(1);
        answer = exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write('{');
            exchange.getResponseBody().flush();
            stuck.countDown();
            catchThrowable(ended::await);
        };
        stuck.await();
        assertThat(site.attempt(known)).isZero();
        assertThat(log.lines()).noneMatch(line -> line.contains("cannot be fetched"));
        log.awaitLine("cannot be fetched");
    }

    private static HttpHandler keys(Object... keys) {
        return reply(200, "{\"keys\": " + Arrays.toString(keys) + "}");
    }

    private static HttpHandler redirect(String location) {
        return exchange -> {
            exchange.getResponseHeaders().add("Location", location);
            reply(302, "").handle(exchange);
        };
    }

    private static HttpHandler reply(int status, String body) {
        return exchange -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        };
    }
}
