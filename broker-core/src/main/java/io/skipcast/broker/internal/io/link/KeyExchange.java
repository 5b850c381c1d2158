package io.skipcast.broker.internal.io.link;

import io.skipcast.wire.MalformedException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import javax.crypto.KeyAgreement;

/** One side's X25519 key for one handshake. It is thrown away afterwards, so a secret that leaks opens no recording. */
final class KeyExchange {
    private static final String CURVE = "X25519";

    private final KeyPair pair;

    KeyExchange() {
        try {
            pair = KeyPairGenerator.getInstance(CURVE).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    byte[] publicKey() {
        return pair.getPublic().getEncoded();
    }

    /** What only the two sides can work out. */
    byte[] agree(byte[] theirPublicKey) {
        try {
            KeyAgreement agreement = KeyAgreement.getInstance(CURVE);
            agreement.init(pair.getPrivate());
            agreement.doPhase(
                    KeyFactory.getInstance(CURVE).generatePublic(new X509EncodedKeySpec(theirPublicKey)), true);
            return agreement.generateSecret();
        } catch (GeneralSecurityException e) {
            throw new MalformedException("a key that is not " + CURVE);
        }
    }
}
