package io.skipcast.broker.internal.security.auth;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** A salted hash in one of Mosquitto's forms: {@code $6$salt$hash} or {@code $7$iterations$salt$hash}. */
public final class PasswordHash {
    public static final int MAX_ITERATIONS = 10_000_000;

    private static final Pattern FORM = Pattern.compile("\\$(?:6|7\\$(\\d{1,8}))\\$([^$]+)\\$([^$]+)");
    private static final int HASH_BYTES = 64;

    /** Mosquitto 2.0 reads no other length. */
    private static final int SALT_BYTES = 12;

    /** Stands for the older form, which is one round of SHA-512. */
    private static final int NOT_ITERATED = 0;

    private final int iterations;
    private final byte[] salt;
    private final byte[] hash;

    private PasswordHash(int iterations, byte[] salt, byte[] hash) {
        this.iterations = iterations;
        this.salt = salt;
        this.hash = hash;
    }

    public static PasswordHash of(byte[] password, int iterations) {
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return new PasswordHash(checked(iterations), salt, derive(password, salt, iterations));
    }

    /** The exception's message never quotes the text, which may be a password. */
    static PasswordHash parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException("expected a $6$ or $7$ hash; set this password with skipcast passwd");
        }
        int iterations = form.group(1) == null ? NOT_ITERATED : checked(Integer.parseInt(form.group(1)));
        byte[] hash = decode(form.group(3));
        if (hash.length != HASH_BYTES) {
            throw new IllegalArgumentException("the hash has " + hash.length + " bytes instead of " + HASH_BYTES);
        }
        return new PasswordHash(iterations, decode(form.group(2)), hash);
    }

    /** Slow by design. */
    boolean matches(byte[] password) {
        return MessageDigest.isEqual(hash, derive(password, salt, iterations));
    }

    boolean sameAs(@Nullable PasswordHash other) {
        return other != null && Arrays.equals(hash, other.hash);
    }

    String encode() {
        Base64.Encoder base64 = Base64.getEncoder();
        String scheme = iterations == NOT_ITERATED ? "$6" : "$7$" + iterations;
        return scheme + "$" + base64.encodeToString(salt) + "$" + base64.encodeToString(hash);
    }

    private static int checked(int iterations) {
        if (iterations < 1 || iterations > MAX_ITERATIONS) {
            throw new IllegalArgumentException("the iterations must be from 1 to " + MAX_ITERATIONS);
        }
        return iterations;
    }

    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the salt or the hash is not Base64", e);
        }
    }

    private static byte[] derive(byte[] password, byte[] salt, int iterations) {
        try {
            if (iterations != NOT_ITERATED) {
                return pbkdf2(password, salt, iterations);
            }
            MessageDigest sha512 = MessageDigest.getInstance("SHA-512");
            sha512.update(password);
            return sha512.digest(salt);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no SHA-512", e);
        }
    }

    /** The first block of PBKDF2 (RFC 8018). The JDK's own takes only text, and an MQTT password is any bytes. */
    private static byte[] pbkdf2(byte[] password, byte[] salt, int iterations) throws GeneralSecurityException {
        Mac hmac = Mac.getInstance("HmacSHA512");
        // HMAC pads its key with zeros, so one zero stands for the empty key that the JDK refuses.
        hmac.init(new SecretKeySpec(password.length == 0 ? new byte[1] : password, hmac.getAlgorithm()));
        hmac.update(salt);
        byte[] round = hmac.doFinal(new byte[] {0, 0, 0, 1});
        byte[] sum = round.clone();
        for (int i = 1; i < iterations; i++) {
            round = hmac.doFinal(round);
            for (int at = 0; at < sum.length; at++) {
                sum[at] ^= round[at];
            }
        }
        return sum;
    }
}
