package io.skipcast.broker.internal.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import io.skipcast.broker.internal.config.Keys;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that sign tokens, from a file or from a JWKS URL. */
final class TokenKeyFiles {
    private static final Logger LOG = LoggerFactory.getLogger(TokenKeyFiles.class);
    private static final Pattern PEM = Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]*)-----END \\1-----");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final int MIN_RSA_BITS = 2048;
    private static final int MIN_SECRET_BYTES = 32;
    private static final int FETCH_TIMEOUT_MILLIS = 2_000;
    private static final int MAX_JWKS_BYTES = 1 << 20;
    private static final long MAX_PAUSE_MILLIS = 10_000;
    private static final long OUTAGE_MILLIS = Duration.ofHours(1).toMillis();

    private TokenKeyFiles() {}

    /** Reads one or more public keys or certificates. */
    static List<Key> parsePem(String text) {
        List<Key> keys = PEM.matcher(text)
                .results()
                .<Key>map(block ->
                        usable(publicKey(block.group(1), Base64.getMimeDecoder().decode(block.group(2)))))
                .toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("expected a PUBLIC KEY or a CERTIFICATE in PEM");
        }
        return keys;
    }

    static List<Key> parseSecret(String text) {
        byte[] secret = text.strip().getBytes(UTF_8);
        if (text.contains("-----BEGIN")) {
            throw new IllegalArgumentException("a PEM key is no secret; name it in " + Keys.JWT_KEY_FILE.key());
        }
        if (secret.length < MIN_SECRET_BYTES) {
            throw new IllegalArgumentException("the secret needs at least " + MIN_SECRET_BYTES + " bytes");
        }
        return List.of(new SecretKeySpec(secret, "HMAC"));
    }

    /** Offers a token only the keys of its algorithm's kind, so that a public key is never taken for a secret. */
    static JWSKeySelector<SecurityContext> among(Supplier<List<Key>> keys) {
        return (header, context) -> keys.get().stream()
                .filter(key -> fits(key, header.getAlgorithm()))
                .toList();
    }

    /** Fetches when first asked, when the keys are older than {@code refresh}, and at a limited rate for a new key id. */
    static JWSKeySelector<SecurityContext> at(String address, Duration refresh) {
        URL url = trustworthy(address);
        DefaultResourceRetriever http =
                new DefaultResourceRetriever(FETCH_TIMEOUT_MILLIS, FETCH_TIMEOUT_MILLIS, MAX_JWKS_BYTES);
        JWKSource<SecurityContext> source = JWKSourceBuilder.<SecurityContext>create(url, location -> {
                    try {
                        return http.retrieveResource(location);
                    } catch (IOException e) {
                        LOG.warn("Cannot fetch the token keys from {}: {}", location.getHost(), e.toString());
                        throw e;
                    }
                })
                .cache(refresh.toMillis(), 2L * FETCH_TIMEOUT_MILLIS)
                // Refreshing ahead would start threads that the broker does not own.
                .refreshAheadCache(false)
                .rateLimited(Math.min(MAX_PAUSE_MILLIS, refresh.toMillis() / 4))
                .outageTolerant(refresh.toMillis() + OUTAGE_MILLIS)
                .build();
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        return new JWSVerificationKeySelector<>(algorithms, source);
    }

    private static URL trustworthy(String address) {
        try {
            URL url = URI.create(address).toURL();
            if (url.getProtocol().equals("https")
                    || (url.getProtocol().equals("http")
                            && LOOPBACK.matcher(url.getHost()).matches())) {
                return url;
            }
        } catch (MalformedURLException | IllegalArgumentException e) {
            throw new IllegalArgumentException("expected a URL that starts with https://", e);
        }
        throw new IllegalArgumentException("beyond loopback it must use https, or anyone on the way could add a key");
    }

    private static boolean fits(Key key, JWSAlgorithm algorithm) {
        if (key instanceof ECPublicKey ec) {
            return JWSAlgorithm.Family.EC.contains(algorithm)
                    && Curve.forJWSAlgorithm(algorithm).contains(Curve.forECParameterSpec(ec.getParams()));
        }
        return (key instanceof SecretKey ? JWSAlgorithm.Family.HMAC_SHA : JWSAlgorithm.Family.RSA).contains(algorithm);
    }

    private static PublicKey publicKey(String label, byte[] der) {
        try {
            return switch (label) {
                case "CERTIFICATE" ->
                    CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(der))
                            .getPublicKey();
                case "PUBLIC KEY" -> rsaOrEc(new X509EncodedKeySpec(der));
                default -> throw new IllegalArgumentException("expected a PUBLIC KEY or a CERTIFICATE, not " + label);
            };
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("a " + label + " is damaged, or neither RSA nor EC", e);
        }
    }

    private static PublicKey rsaOrEc(X509EncodedKeySpec encoded) throws GeneralSecurityException {
        try {
            return KeyFactory.getInstance("RSA").generatePublic(encoded);
        } catch (InvalidKeySpecException notRsa) {
            return KeyFactory.getInstance("EC").generatePublic(encoded);
        }
    }

    private static PublicKey usable(PublicKey key) {
        if (key instanceof ECPublicKey
                || (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() >= MIN_RSA_BITS)) {
            return key;
        }
        throw new IllegalArgumentException("a key must be EC, or RSA of at least " + MIN_RSA_BITS + " bits");
    }
}
