package io.skipcast.broker.internal.security.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.config.Keys;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.spec.SecretKeySpec;

/** Reads the keys that sign tokens from a PEM file or a secret. A mistake is an {@link IllegalArgumentException}. */
final class TokenKeyFiles {
    private static final int MIN_SECRET_BYTES = 32;
    private static final int HS512_KEY_BYTES = 64;
    // The JDK has no public PEM reader for bare keys before version 25.
    private static final Pattern PEM = Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]*)-----END \\1-----");

    private TokenKeyFiles() {}

    /** Reads one or more public keys or certificates. */
    static List<TokenKey> parsePem(String text) {
        List<TokenKey> keys = PEM.matcher(text)
                .results()
                .map(block -> new TokenKey(
                        publicKey(block.group(1), Base64.getMimeDecoder().decode(block.group(2)))))
                .toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("expected a PUBLIC KEY or a CERTIFICATE in PEM");
        }
        return keys;
    }

    static List<TokenKey> parseSecret(String text) {
        byte[] secret = text.strip().getBytes(UTF_8);
        if (text.contains("-----BEGIN")) {
            throw new IllegalArgumentException("a PEM key is no secret; name it in " + Keys.JWT_KEY_FILE.key());
        }
        if (secret.length < MIN_SECRET_BYTES) {
            throw new IllegalArgumentException("the secret needs at least " + MIN_SECRET_BYTES + " bytes");
        }
        // Nimbus wants a key as long as the hash. HMAC itself pads with zeros (RFC 2104), so this is the same key.
        byte[] padded = Arrays.copyOf(secret, Math.max(secret.length, HS512_KEY_BYTES));
        return List.of(new TokenKey(new SecretKeySpec(padded, "HMAC")));
    }

    static PublicKey publicKey(byte[] der) {
        for (String kind : List.of("RSA", "EC", "Ed25519")) {
            try {
                return KeyFactory.getInstance(kind).generatePublic(new X509EncodedKeySpec(der));
            } catch (GeneralSecurityException otherKind) {
                continue;
            }
        }
        throw new IllegalArgumentException("a public key is damaged, or is not RSA, EC or Ed25519");
    }

    private static PublicKey publicKey(String label, byte[] der) {
        try {
            return switch (label) {
                case "CERTIFICATE" ->
                    publicKey(CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(der))
                            .getPublicKey()
                            .getEncoded());
                case "PUBLIC KEY" -> publicKey(der);
                default -> throw new IllegalArgumentException("expected a PUBLIC KEY or a CERTIFICATE, not " + label);
            };
        } catch (CertificateException e) {
            throw new IllegalArgumentException("a CERTIFICATE is damaged", e);
        }
    }
}
