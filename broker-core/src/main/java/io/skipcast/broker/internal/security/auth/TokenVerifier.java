package io.skipcast.broker.internal.security.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.node.stats.Denial;
import java.text.ParseException;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks signed JSON Web Tokens, which clients send as their password. */
final class TokenVerifier {
    /** A header is a JSON object, which Base64 starts with "ey" or "ew". */
    private static final Pattern SHAPE = Pattern.compile("e[yw][\\w-]{12,}+\\.[\\w-]++\\.[\\w-]*+");
    /** A media type may leave out "application/", and has no case (RFC 7515, 4.1.9). */
    private static final Pattern TYPES = Pattern.compile("(application/)?(at\\+)?jwt", Pattern.CASE_INSENSITIVE);

    private final Supplier<List<TokenKey>> keys;
    private final String userClaim;
    private final @Nullable String aclClaim;
    /** What stands for the claim in a token that lacks it. */
    private final @Nullable AclClaim absentClaim;

    private final @Nullable String audience;
    private final DefaultJWTClaimsVerifier<SecurityContext> claimsVerifier;

    TokenVerifier(Supplier<List<TokenKey>> keys, Settings settings) {
        this.keys = keys;
        userClaim = settings.get(Keys.JWT_USER_CLAIM);
        aclClaim = settings.find(Keys.JWT_ACL_CLAIM).orElse(null);
        absentClaim = aclClaim == null || settings.get(Keys.JWT_ALL_TOPICS) ? null : AclClaim.EMPTY;
        audience = settings.find(Keys.JWT_AUDIENCE).orElse(null);
        JWTClaimsSet.Builder exact = new JWTClaimsSet.Builder();
        settings.find(Keys.JWT_ISSUER).ifPresent(exact::issuer);
        claimsVerifier = new DefaultJWTClaimsVerifier<>(audience, exact.build(), new HashSet<>());
    }

    static boolean looksLikeOne(byte[] password) {
        return SHAPE.matcher(new String(password, UTF_8)).matches();
    }

    CheckResult check(byte[] password) {
        try {
            SignedJWT token = SignedJWT.parse(new String(password, UTF_8));
            JWSHeader header = token.getHeader();
            if (header.getType() != null
                    && !TYPES.matcher(header.getType().getType()).matches()) {
                return refused("its typ is " + header.getType());
            }
            List<TokenKey> candidates =
                    keys.get().stream().filter(key -> key.fits(header)).toList();
            for (TokenKey key : candidates) {
                if (key.signed(token)) {
                    return userOf(token.getJWTClaimsSet());
                }
            }
            return candidates.isEmpty()
                    ? new CheckResult.UnknownKey(
                            "no key fits the token's alg " + header.getAlgorithm() + " and kid " + header.getKeyID())
                    : refused("its signature is wrong");
        } catch (ParseException | BadJOSEException | JOSEException e) {
            return refused(String.valueOf(e.getMessage()));
        }
    }

    private CheckResult userOf(JWTClaimsSet claims) throws ParseException, BadJOSEException {
        claimsVerifier.verify(claims, null);
        // RFC 7519, 4.1.3: a token that names its audiences is for nobody else.
        if (audience == null && !claims.getAudience().isEmpty()) {
            return refused("it is for " + claims.getAudience() + ", and auth.jwt.audience is not set");
        }
        Date expiry = claims.getExpirationTime();
        // The library allows for clock skew, but the connection would end as soon as it began.
        if (expiry == null || expiry.getTime() <= System.currentTimeMillis()) {
            return refused("it needs an exp in the future");
        }
        String user = claims.getStringClaim(userClaim);
        if (user == null || user.isEmpty()) {
            return refused("it needs the claim " + userClaim);
        }
        Object rules = aclClaim == null ? null : claims.getClaim(aclClaim);
        try {
            return new CheckResult.Proven(
                    user, expiry.getTime(), () -> false, rules == null ? absentClaim : AclClaim.parse(rules));
        } catch (IllegalArgumentException e) {
            return refused("its claim " + aclClaim + ": " + e.getMessage());
        }
    }

    private static CheckResult refused(String why) {
        return new CheckResult.Failed(Denial.BAD_TOKEN, "the token is not valid: " + why);
    }
}
