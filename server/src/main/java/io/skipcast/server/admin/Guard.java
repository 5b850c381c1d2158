package io.skipcast.server.admin;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may use the admin port. With a token, only those who show it. Without one the port is on loopback, and
 * the danger is a web page in the operator's own browser.
 */
final class Guard implements Handler<RoutingContext> {
    private static final Pattern LOOPBACK_HOST = Pattern.compile(
            "(.+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]", Pattern.CASE_INSENSITIVE);

    private final @Nullable String token;

    Guard(@Nullable String token) {
        this.token = token;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        if (token == null) {
            requireLoopbackHost(request);
        } else if (!MessageDigest.isEqual(shownToken(request), token.getBytes(StandardCharsets.UTF_8))) {
            // Basic makes a browser ask for it, which must not happen over the console's own form.
            String scheme = request.headers().contains("X-Requested-With") ? "Bearer" : "Basic";
            context.response().putHeader("WWW-Authenticate", scheme + " realm=\"Skipcast admin token\"");
            throw new Refusal(401, "the admin token is missing or wrong");
        }
        if (request.method() != HttpMethod.GET && request.method() != HttpMethod.HEAD && isCrossSite(request)) {
            throw new Refusal(403, "a page from another origin may not change anything");
        }
        context.next();
    }

    /** After DNS rebinding a foreign page counts as the same origin, but its requests still name the foreign host. */
    private static void requireLoopbackHost(HttpServerRequest request) {
        HostAndPort authority = request.authority();
        if (authority == null || !LOOPBACK_HOST.matcher(authority.host()).matches()) {
            throw new Refusal(403, "without admin.token, this port answers only to localhost and loopback addresses");
        }
    }

    /** Browsers send one of these headers with every changing request. Other clients send neither. */
    private static boolean isCrossSite(HttpServerRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin");
        }
        String origin = request.getHeader("Origin");
        return origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
    }

    /** A bearer token, or the password of Basic authentication under any user name. */
    private static byte[] shownToken(HttpServerRequest request) {
        String[] words = Objects.requireNonNullElse(request.getHeader("Authorization"), "")
                .split(" +", 2);
        String shown = "";
        if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
            shown = words[1];
        } else if (words.length == 2 && words[0].equalsIgnoreCase("Basic")) {
            shown = basicPassword(words[1]);
        }
        return shown.getBytes(StandardCharsets.UTF_8);
    }

    private static String basicPassword(String encoded) {
        try {
            String pair = new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }
}
