package io.skipcast.broker.internal.auth;

import static io.skipcast.broker.internal.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.auth.SecuredBroker.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.internal.mqtt.Packets;
import io.skipcast.broker.internal.mqtt.RawClient;
import io.skipcast.broker.internal.mqtt.Reason;
import java.net.InetSocketAddress;
import java.security.PublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class TokenTest extends SecuredBrokerCase {
    private static final String KEY_FILE = "auth.jwt.key-file";
    private static final String SECRET_FILE = "auth.jwt.secret-file";
    private static final String JWKS_URL = "auth.jwt.jwks-url";

    private final ECKey first = newKey("first");
    private final ECKey second = newKey("second");

    private static ECKey newKey(String id) {
        try {
            return new ECKeyGenerator(Curve.P_256).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Date in(long seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    private static JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .subject("ann")
                .issuer("us")
                .audience("mqtt")
                .expirationTime(in(3600));
    }

    private static String sign(JWSHeader header, JWSSigner signer, JWTClaimsSet.Builder claims) throws JOSEException {
        SignedJWT token = new SignedJWT(header, claims.build());
        token.sign(signer);
        return token.serialize();
    }

    private static String sign(ECKey key, JWTClaimsSet.Builder claims) throws JOSEException {
        return sign(
                new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(), new ECDSASigner(key), claims);
    }

    private static String signWithSecret(String secret, JWTClaimsSet.Builder claims) throws JOSEException {
        return sign(new JWSHeader(JWSAlgorithm.HS256), new MACSigner(secret), claims);
    }

    private static String pem(PublicKey key) {
        return "-----BEGIN PUBLIC KEY-----\n" + Base64.getMimeEncoder().encodeToString(key.getEncoded())
                + "\n-----END PUBLIC KEY-----\n";
    }

    private static Packets.Hello bearing(String token) {
        return as("", "").login("anyone", token);
    }

    @Test
    void onlyATokenThatIsRightInEveryWayGetsIn() throws Exception {
        RSAKey rsa = new RSAKeyGenerator(2048).generate();
        String keys = pem(rsa.toPublicKey()) + pem(first.toPublicKey());
        site.file(KEY_FILE, keys)
                .set("auth.jwt.issuer", "us")
                .set("auth.jwt.audience", "mqtt")
                .set("auth.allow-anonymous", "true")
                .start();
        String good = sign(first, claims());
        site.connect(bearing(good));
        site.connect(bearing(sign(new JWSHeader(JWSAlgorithm.RS256), new RSASSASigner(rsa), claims())));
        assertThat(site.broker.clients("", 10)).extracting(ClientStatus::user).containsExactly("ann", "ann");

        Map<String, String> wrong = Map.of(
                "another key", sign(second, claims()),
                "another issuer", sign(first, claims().issuer("them")),
                "another audience", sign(first, claims().audience("mail")),
                "expired", sign(first, claims().expirationTime(in(-2))),
                "no expiry", sign(first, claims().expirationTime(null)),
                "not yet valid", sign(first, claims().notBeforeTime(in(600))),
                "no user", sign(first, claims().subject("")),
                "unsigned", new PlainJWT(claims().build()).serialize(),
                "the public keys as a secret", signWithSecret(keys, claims()),
                "changed claims",
                        good.replace(
                                good.split("\\.")[1],
                                sign(first, claims().subject("root")).split("\\.")[1]));
        wrong.forEach((fault, token) ->
                assertThat(site.attempt(bearing(token))).as(fault).isEqualTo(BAD_CREDENTIALS));

        site.rewrite(KEY_FILE, pem(second.toPublicKey()));
        assertThat(site.attempt(bearing(wrong.get("another key")))).isZero();
        assertThat(site.attempt(bearing(good))).isEqualTo(BAD_CREDENTIALS);
    }

    @Test
    void aConnectionEndsWhenItsTokenExpiresAndPasswordsWorkBesideTokens() throws Exception {
        String secret = "s".repeat(32);
        site.file(SECRET_FILE, secret + "\r\n")
                .file(PASSWORDS, SecuredBroker.passwords("bob"))
                .set("auth.jwt.user-claim", "name")
                .start();
        RawClient byPassword = site.connect(as("bob", "b"));
        RawClient lasting = site.connect(bearing(signWithSecret(secret, claims().claim("name", "cy"))));
        assertThat(site.broker.clients("", 10)).extracting(ClientStatus::user).containsOnly("bob", "cy");
        Date expiry = in(4);
        RawClient brief = site.connect(
                bearing(signWithSecret(secret, claims().claim("name", "di").expirationTime(expiry))));

        brief.expectDisconnect(Reason.MAXIMUM_CONNECT_TIME);
        assertThat(Instant.now().getEpochSecond())
                .isGreaterThanOrEqualTo(expiry.toInstant().getEpochSecond());
        lasting.ping();
        byPassword.ping();
    }

    @Test
    void keysFromAUrlRotateAndOutlastAnOutage() throws Exception {
        AtomicReference<JWK> published = new AtomicReference<>();
        AtomicInteger fetches = new AtomicInteger();
        HttpServer provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        provider.createContext("/keys", exchange -> {
            JWK key = published.get();
            fetches.incrementAndGet();
            exchange.sendResponseHeaders(key == null ? 503 : 200, 0);
            exchange.getResponseBody().write((key == null ? "" : new JWKSet(key).toString()).getBytes(UTF_8));
            exchange.close();
        });
        provider.start();
        try {
            site.set(JWKS_URL, "http://127.0.0.1:" + provider.getAddress().getPort() + "/keys");
            site.set("auth.jwt.audience", "mqtt")
                    .set("auth.jwt.jwks-refresh", "1s")
                    .start();
            Packets.Hello old = bearing(sign(first, claims()));
            Packets.Hello rotated = bearing(sign(second, claims()));
            assertThat(site.attempt(old)).isEqualTo(UNAVAILABLE);

            published.set(first);
            soon().until(() -> site.attempt(old) == 0);
            assertThat(site.attempt(rotated)).isNotZero();

            published.set(second);
            soon().until(() -> site.attempt(rotated) == 0);
            assertThat(site.attempt(old)).isNotZero();

            published.set(null);
            int before = fetches.get();
            soon().until(() -> site.attempt(rotated) == 0 && fetches.get() > before + 1);
        } finally {
            provider.stop(0);
        }
    }

    @Test
    void unsafeSettingsAreRefused() {
        site.set("auth.jwt.issuer", "us");
        assertRefusedAtStart("auth.jwt.issuer", "it needs");
        site.set(JWKS_URL, "http://keys.invalid/");
        assertRefusedAtStart("auth.jwt.audience");
        site.set("auth.jwt.audience", "mqtt");
        assertRefusedAtStart("https");
        site.file(SECRET_FILE, "short");
        assertRefusedAtStart("not both");

        site = new SecuredBroker(folder).file(SECRET_FILE, "short");
        assertRefusedAtStart("32 bytes");
        site.file(SECRET_FILE, "-----BEGIN PUBLIC KEY-----" + "A".repeat(64));
        assertRefusedAtStart("no secret");
        site = new SecuredBroker(folder).file(KEY_FILE, "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----");
        assertRefusedAtStart("not PRIVATE KEY");
    }
}
