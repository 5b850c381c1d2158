package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.crypto.Mac;

/** What the tests of tokens share. */
abstract class TokenCase extends SecuredBrokerCase {
    static final String KEY_FILE = "auth.jwt.key-file";
    static final String SECRET_FILE = "auth.jwt.secret-file";
    static final String JWKS_URL = "auth.jwt.jwks-url";
    static final String SECRET = "s".repeat(32);

    final ECKey first = newKey("first");
    final ECKey second = newKey("second");

    static ECKey newKey(String id) {
        try {
            return new ECKeyGenerator(Curve.P_256).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    static Date in(long seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    static JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .subject("ann")
                .issuer("us")
                .audience("mqtt")
                .expirationTime(in(3600));
    }

    static String sign(JWSHeader header, JWSSigner signer, JWTClaimsSet.Builder claims) throws JOSEException {
        SignedJWT token = new SignedJWT(header, claims.build());
        token.sign(signer);
        return token.serialize();
    }

    static String sign(ECKey key, JWTClaimsSet.Builder claims) throws JOSEException {
        return sign(
                new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(), new ECDSASigner(key), claims);
    }

    static String signWithSecret(String secret, JWTClaimsSet.Builder claims) throws JOSEException {
        return sign(new JWSHeader(JWSAlgorithm.HS256), new MACSigner(secret), claims);
    }

    /** Signs by the JDK alone, for what Nimbus declines to make. */
    static String signBy(String jdkAlgorithm, java.security.Key key, JWSAlgorithm algorithm)
            throws GeneralSecurityException {
        byte[] input = new SignedJWT(new JWSHeader(algorithm), claims().build()).getSigningInput();
        byte[] signed;
        if (key instanceof PrivateKey secret) {
            Signature signature = Signature.getInstance(jdkAlgorithm);
            signature.initSign(secret);
            signature.update(input);
            signed = signature.sign();
        } else {
            Mac mac = Mac.getInstance(jdkAlgorithm);
            mac.init(key);
            signed = mac.doFinal(input);
        }
        return new String(input, UTF_8) + "."
                + Base64.getUrlEncoder().withoutPadding().encodeToString(signed);
    }

    static Packets.Hello bearing(String token) {
        return as("", "").login("anyone", token);
    }
}
