package io.skipcast.broker.internal.io.link;

import io.skipcast.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** What the brokers of one cluster share. It never leaves this class: only values derived from it do. */
public final class ClusterSecret {
    /** No secret. Brokers without one know each other by a key that anyone can work out. */
    public static final ClusterSecret NONE = new ClusterSecret(new byte[1]);

    private static final int MIN_BYTES = 16;
    private static final int MAX_BYTES = 64 << 10;
    private static final String HMAC = "HmacSHA256";
    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private final SecretKeySpec key;

    private ClusterSecret(byte[] bytes) {
        key = new SecretKeySpec(bytes, HMAC);
    }

    /** Reads text or raw bytes. A byte order mark, the kind of line ends, and white space at either end do not count. */
    public static ClusterSecret read(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new IOException("cluster.secret-file " + file + " cannot be read: " + e, e);
        }
        // Latin-1 keeps every byte as it is.
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        String secret = text.substring(text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0)
                .replace("\r\n", "\n")
                .strip();
        if (secret.length() < MIN_BYTES || bytes.length > MAX_BYTES) {
            throw new IOException("cluster.secret-file " + file + " must hold from " + MIN_BYTES + " to " + MAX_BYTES
                    + " bytes. Make one with: openssl rand -base64 32");
        }
        return new ClusterSecret(secret.getBytes(StandardCharsets.ISO_8859_1));
    }

    public boolean isSet() {
        return this != NONE;
    }

    /** Returns 32 bytes that take the secret to work out, and that say nothing of those for other arguments. */
    public byte[] derive(String purpose, byte[]... inputs) {
        WireWriter message = new WireWriter().writeString(purpose);
        for (byte[] input : inputs) {
            message.writeBytes(input);
        }
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(key);
            return mac.doFinal(message.toByteArray());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no " + HMAC, e);
        }
    }
}
