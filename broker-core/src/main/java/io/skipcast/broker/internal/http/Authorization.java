package io.skipcast.broker.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A request's credentials, as a CONNECT would carry them: a token is a password with no user. */
record Authorization(@Nullable String user, byte @Nullable [] password) {
    /** The header counts before {@code token}, which is from the query. */
    static Authorization of(HttpServerRequest request, @Nullable String token) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null) {
            return new Authorization(null, token == null ? null : token.getBytes(UTF_8));
        }
        String[] parts = header.strip().split(" +", 2);
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
            return new Authorization(null, parts[1].getBytes(ISO_8859_1));
        }
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
            return basic(parts[1]);
        }
        throw malformed();
    }

    private static Authorization basic(String base64) {
        byte[] pair;
        try {
            pair = Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
        int colon = new String(pair, ISO_8859_1).indexOf(':');
        if (colon < 0) {
            throw malformed();
        }
        return new Authorization(
                colon == 0 ? null : new String(pair, 0, colon, UTF_8),
                Arrays.copyOfRange(pair, colon + 1, pair.length));
    }

    private static HttpRefusal malformed() {
        return new HttpRefusal(
                HttpRefusal.UNAUTHORIZED,
                "Authorization must be Bearer with a token, or Basic with user:password in Base64");
    }
}
