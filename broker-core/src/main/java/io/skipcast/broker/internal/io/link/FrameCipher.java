package io.skipcast.broker.internal.io.link;

import io.skipcast.wire.MalformedException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts and authenticates the frames of one connection, with AES-GCM. Each direction has a key of its own, and a
 * frame's number is its nonce, so a frame that is changed, repeated, left out or reflected does not open.
 */
final class FrameCipher {
    static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    /** A key is replaced well before the limit of about 2^38 bytes that TLS 1.3 sets for it (RFC 8446, 5.5). */
    private static final long BYTES_PER_KEY = 1L << 34;

    private final Direction out;
    private final Direction in;

    FrameCipher(byte[] sendKey, byte[] receiveKey) {
        this(sendKey, receiveKey, BYTES_PER_KEY);
    }

    FrameCipher(byte[] sendKey, byte[] receiveKey, long bytesPerKey) {
        out = new Direction(Cipher.ENCRYPT_MODE, sendKey, bytesPerKey);
        in = new Direction(Cipher.DECRYPT_MODE, receiveKey, bytesPerKey);
    }

    byte[] seal(byte[] frame) {
        return out.apply(frame);
    }

    /** Throws a {@link MalformedException} unless this is the next frame that the other side sealed. */
    byte[] open(byte[] sealed) {
        if (sealed.length < TAG_BYTES) {
            throw new MalformedException("a frame that is not encrypted");
        }
        return in.apply(sealed);
    }

    private static final class Direction {
        private final int mode;
        private final long bytesPerKey;
        private final Cipher cipher;
        private SecretKeySpec key;
        private long frames;
        private long bytesWithKey;

        Direction(int mode, byte[] key, long bytesPerKey) {
            this.mode = mode;
            this.bytesPerKey = bytesPerKey;
            this.key = new SecretKeySpec(key, "AES");
            try {
                cipher = Cipher.getInstance("AES/GCM/NoPadding");
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }

        byte[] apply(byte[] input) {
            try {
                byte[] nonce =
                        ByteBuffer.allocate(NONCE_BYTES).putLong(frames++).array();
                cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, nonce));
                byte[] output = cipher.doFinal(input);
                bytesWithKey += Math.max(input.length, output.length);
                if (bytesWithKey >= bytesPerKey) {
                    bytesWithKey = 0;
                    key = new SecretKeySpec(MessageDigest.getInstance("SHA-256").digest(key.getEncoded()), "AES");
                }
                return output;
            } catch (AEADBadTagException e) {
                throw new MalformedException("a frame that was changed on the way");
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
