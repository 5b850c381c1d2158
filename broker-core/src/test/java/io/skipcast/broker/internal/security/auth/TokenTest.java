package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.PlainJWT;
import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.testing.LogCapture;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTest extends TokenCase {

    private static String pem(PublicKey key) {
        return "-----BEGIN PUBLIC KEY-----\n" + Base64.getMimeEncoder().encodeToString(key.getEncoded())
                + "\n-----END PUBLIC KEY-----\n";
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
                .set("auth.jwt.audience", "mqtt")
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
    void unsafeSettingsAreRefused() {
        site.set("auth.jwt.issuer", "us");
        assertRefusedAtStart("auth.jwt.issuer", "it needs");
        site.set(JWKS_URL, "http://keys.invalid/");
        assertRefusedAtStart("auth.jwt.audience");
        site.set("auth.jwt.audience", "mqtt");
        assertRefusedAtStart("https");
        site = new SecuredBroker(folder).set(JWKS_URL, "https://keys.invalid/").set("auth.jwt.audience", "mqtt");
        assertRefusedAtStart("auth.jwt.issuer");
        site.file(SECRET_FILE, "short");
        assertRefusedAtStart("not both");

        site = new SecuredBroker(folder).file(SECRET_FILE, "short");
        assertRefusedAtStart("32 bytes");
        site.file(SECRET_FILE, "-----BEGIN PUBLIC KEY-----" + "A".repeat(64));
        assertRefusedAtStart("no secret");
        site = new SecuredBroker(folder).file(KEY_FILE, "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----");
        assertRefusedAtStart("not PRIVATE KEY");
    }

    @Test
    void everyValidKindOfTokenGetsIn() throws Exception {
        KeyPair edwards = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        site.file(KEY_FILE, pem(edwards.getPublic()) + pem(first.toPublicKey()))
                .set("auth.jwt.audience", "mqtt")
                .start();

        for (JWSAlgorithm name : List.of(JWSAlgorithm.EdDSA, JWSAlgorithm.Ed25519)) {
            assertThat(site.attempt(bearing(signBy("Ed25519", edwards.getPrivate(), name))))
                    .isZero();
        }
        PrivateKey stranger =
                KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPrivate();
        assertThat(site.attempt(bearing(signBy("Ed25519", stranger, JWSAlgorithm.EdDSA))))
                .isEqualTo(BAD_CREDENTIALS);
        for (String type : List.of("JWT", "at+JWT", "application/at+jwt", "logout+jwt")) {
            JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.ES256)
                    .type(new JOSEObjectType(type))
                    .build();
            assertThat(site.attempt(bearing(sign(header, new ECDSASigner(first), claims()))))
                    .as(type)
                    .isEqualTo(type.startsWith("logout") ? BAD_CREDENTIALS : 0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {256, 384, 512})
    void theShortestSecretServesEveryHash(int bits) throws Exception {
        site.file(SECRET_FILE, SECRET).set("auth.jwt.audience", "mqtt").start();
        String token = signBy(
                "HmacSHA" + bits, new SecretKeySpec(SECRET.getBytes(UTF_8), "HMAC"), JWSAlgorithm.parse("HS" + bits));
        assertThat(site.attempt(bearing(token))).isZero();
    }

    @Test
    void withNoAudienceSetATokenForAnyServiceIsRefusedAndTheLogSaysWhy() throws Exception {
        site.file(SECRET_FILE, SECRET).start();
        try (LogCapture log = new LogCapture()) {
            assertThat(site.attempt(bearing(signWithSecret(SECRET, claims().audience("billing")))))
                    .isEqualTo(BAD_CREDENTIALS);
            log.awaitLine("Refused CONNECT", "user=\"anyone\"", "127.0.0.1:", "billing", "auth.jwt.audience");
        }
        assertThat(site.denied("bad_token")).isOne();
        assertThat(site.attempt(bearing(signWithSecret(SECRET, claims().audience(List.of())))))
                .isZero();
    }

    @Test
    void beyondLoopbackTokensNeedAccessControlOrConsent() {
        // Only checked, and never started.
        site.file(SECRET_FILE, SECRET).set("bind", "0.0.0.0");
        assertRefusedAtStart("auth.acl-file", "auth.jwt.allow-all-topics");
        site.set("auth.jwt.allow-all-topics", "true").builder.check();
        site.set("auth.jwt.allow-all-topics", "false").file(ACL, "").builder.check();
    }

    @Test
    void rightsInTokensAreEnoughOnlyWhereEveryClientBringsOne() {
        site.file(SECRET_FILE, SECRET)
                .set("bind", "0.0.0.0")
                .set("auth.jwt.acl-claim", "acl")
                .builder
                .check();
        site.set("auth.allow-anonymous", "true");
        assertRefusedAtStart("without a token", "auth.acl-file");
        site.set("auth.allow-anonymous", "false").file(PASSWORDS, SecuredBroker.passwords("bob"));
        assertRefusedAtStart("without a token", "auth.acl-file");
        site.file(ACL, "").builder.check();
    }
}
