package io.skipcast.broker.internal.security.auth;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jwt.SignedJWT;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.util.Set;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * A key that signs tokens. Wherever it comes from, it is strong enough, and verifies only the algorithms of its kind,
 * so that a public key is never taken for a secret.
 *
 * @param id the {@code kid} that a token must name if it names one, or null for any
 * @param algorithm the one algorithm that the key is for, or null for any of its kind
 */
record TokenKey(Key key, @Nullable String id, @Nullable String algorithm) {
    private static final int MIN_RSA_BITS = 2048;
    private static final Set<JWSAlgorithm> EDWARDS = Set.of(JWSAlgorithm.EdDSA, JWSAlgorithm.Ed25519);

    TokenKey {
        if (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() < MIN_RSA_BITS) {
            throw new IllegalArgumentException("an RSA key needs at least " + MIN_RSA_BITS + " bits, not "
                    + rsa.getModulus().bitLength());
        }
    }

    TokenKey(Key key) {
        this(key, null, null);
    }

    boolean fits(JWSHeader header) {
        JWSAlgorithm used = header.getAlgorithm();
        boolean named = id == null || header.getKeyID() == null || id.equals(header.getKeyID());
        return named && (algorithm == null || algorithm.equals(used.getName())) && isOfKind(used);
    }

    boolean signed(SignedJWT token) throws JOSEException {
        if (!(key instanceof EdECPublicKey edwards)) {
            return token.verify(new DefaultJWSVerifierFactory().createJWSVerifier(token.getHeader(), key));
        }
        // Nimbus needs a further library for these, and the JDK has them.
        try {
            Signature signature = Signature.getInstance("EdDSA");
            signature.initVerify(edwards);
            signature.update(token.getSigningInput());
            return token.getHeader().getCriticalParams() == null
                    && signature.verify(token.getSignature().decode());
        } catch (GeneralSecurityException e) {
            throw new JOSEException(String.valueOf(e.getMessage()), e);
        }
    }

    private boolean isOfKind(JWSAlgorithm used) {
        if (key instanceof ECPublicKey ec) {
            return JWSAlgorithm.Family.EC.contains(used)
                    && Curve.forJWSAlgorithm(used).contains(Curve.forECParameterSpec(ec.getParams()));
        }
        if (key instanceof EdECPublicKey) {
            return EDWARDS.contains(used);
        }
        return (key instanceof SecretKey ? JWSAlgorithm.Family.HMAC_SHA : JWSAlgorithm.Family.RSA).contains(used);
    }
}
