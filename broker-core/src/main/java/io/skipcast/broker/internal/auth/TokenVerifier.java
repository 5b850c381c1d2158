package io.skipcast.broker.internal.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import java.text.ParseException;
import java.util.Date;
import java.util.HashSet;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks signed JSON Web Tokens, which clients send as their password. */
final class TokenVerifier {
    private static final Logger LOG = LoggerFactory.getLogger(TokenVerifier.class);

    /** A header is a JSON object, which Base64 starts with "ey" or "ew". */
    private static final Pattern SHAPE = Pattern.compile("e[yw][\\w-]{12,}+\\.[\\w-]++\\.[\\w-]*+");

    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
    private final String userClaim;

    TokenVerifier(JWSKeySelector<SecurityContext> keys, Settings settings) {
        userClaim = settings.get(Keys.JWT_USER_CLAIM);
        JWTClaimsSet.Builder exact = new JWTClaimsSet.Builder();
        settings.find(Keys.JWT_ISSUER).ifPresent(exact::issuer);
        processor.setJWSKeySelector(keys);
        processor.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
        processor.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                settings.find(Keys.JWT_AUDIENCE).orElse(null), exact.build(), new HashSet<>()));
    }

    static boolean looksLikeOne(byte[] password) {
        return SHAPE.matcher(new String(password, UTF_8)).matches();
    }

    /** May block, to fetch keys. */
    CheckResult check(byte[] token) {
        try {
            JWTClaimsSet claims = processor.process(SignedJWT.parse(new String(token, UTF_8)), null);
            String user = claims.getStringClaim(userClaim);
            Date expiry = claims.getExpirationTime();
            // The library allows for clock skew, but the connection would end as soon as it began.
            if (user == null || user.isEmpty() || expiry == null || expiry.getTime() <= System.currentTimeMillis()) {
                LOG.debug("A token was refused: it needs the claim {}, and an exp in the future", userClaim);
                return CheckResult.Missing.WRONG;
            }
            return CheckResult.Proven.until(user, expiry.getTime());
        } catch (ParseException | BadJOSEException | JOSEException e) {
            LOG.debug("A token was refused: {}", String.valueOf(e.getMessage()).replaceAll("\\p{Cntrl}", "?"));
            return e instanceof KeySourceException ? CheckResult.Missing.UNAVAILABLE : CheckResult.Missing.WRONG;
        }
    }
}
