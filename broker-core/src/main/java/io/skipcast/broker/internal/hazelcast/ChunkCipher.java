package io.skipcast.broker.internal.hazelcast;

import io.skipcast.broker.internal.link.ClusterSecret;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.concurrent.ThreadLocalRandom;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts one journal's chunks with AES-GCM, or passes them through where there is no secret. The key is derived for
 * the broker's id, and the nonce is the chunk's number and a salt. So no nonce is used for two contents however long the
 * broker runs, and a chunk cannot pass for another. It belongs to one thread.
 */
final class ChunkCipher {
    private static final int SALT_BYTES = Integer.BYTES;
    private static final int TAG_BYTES = 16;

    private final @Nullable SecretKeySpec key;
    private final Cipher cipher;
    private int salt = ThreadLocalRandom.current().nextInt();

    ChunkCipher(ClusterSecret secret, long brokerId) {
        byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(brokerId).array();
        key = secret.isSet() ? new SecretKeySpec(secret.derive("replica", id), "AES") : null;
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no AES-GCM", e);
        }
    }

    byte[] seal(long number, byte[] chunk) {
        if (key == null) {
            return chunk;
        }
        byte[] sealed = new byte[SALT_BYTES + chunk.length + TAG_BYTES];
        ByteBuffer.wrap(sealed).putInt(++salt);
        try {
            cipher.init(Cipher.ENCRYPT_MODE, key, nonce(number, sealed));
            cipher.doFinal(chunk, 0, chunk.length, sealed, SALT_BYTES);
            return sealed;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot encrypt a chunk", e);
        }
    }

    /** Returns null if the bytes are missing, or are not what was sealed under this number. */
    byte @Nullable [] open(long number, byte @Nullable [] sealed) {
        if (key == null || sealed == null) {
            return sealed;
        }
        if (sealed.length < SALT_BYTES + TAG_BYTES) {
            return null;
        }
        try {
            cipher.init(Cipher.DECRYPT_MODE, key, nonce(number, sealed));
            return cipher.doFinal(sealed, SALT_BYTES, sealed.length - SALT_BYTES);
        } catch (AEADBadTagException e) {
            return null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot decrypt a chunk", e);
        }
    }

    private static GCMParameterSpec nonce(long number, byte[] sealed) {
        ByteBuffer nonce = ByteBuffer.allocate(Long.BYTES + SALT_BYTES);
        return new GCMParameterSpec(
                TAG_BYTES * Byte.SIZE,
                nonce.putLong(number).put(sealed, 0, SALT_BYTES).array());
    }
}
