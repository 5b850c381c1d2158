package io.skipcast.broker.internal.mqtt.transport;

import io.netty.util.NetUtil;
import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Which web pages may use a WebSocket port. Without this check, any site could use its visitors' network. */
public final class OriginPolicy {
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final int HTTP_PORT = 80;
    private static final String FETCH_SITE = "Sec-Fetch-Site";

    private final List<String> allowed;

    OriginPolicy(List<String> allowed) {
        this.allowed = allowed.stream().map(OriginPolicy::plain).toList();
    }

    boolean allows(HttpServerRequest request) {
        String header = request.getHeader(HttpHeaders.ORIGIN);
        if (header == null || allowed.contains("*") || allowed.contains(plain(header))) {
            return true;
        }
        try {
            URI origin = new URI(plain(header));
            return origin.getHost() != null
                    && ((allowed.isEmpty() && isNeighbour(origin, request)) || isOwnAddress(origin, request));
        } catch (URISyntaxException e) {
            return false;
        }
    }

    /** A browser names no origin when a page asks its own, and that may be a name which a site has pointed at 127.0.0.1. */
    public boolean allowsReading(HttpServerRequest request) {
        if (request.getHeader(HttpHeaders.ORIGIN) != null) {
            return allows(request);
        }
        // A page can neither remove the first header nor forge the second, which only a secure page sends. Proxies
        // replace the first.
        boolean fromInsecurePage = request.headers().contains(HttpHeaders.CONNECTION, HttpHeaders.KEEP_ALIVE, true)
                && request.getHeader(FETCH_SITE) == null
                && !request.isSSL();
        return !fromInsecurePage
                || !onLoopback(request)
                || request.authority() == null
                || isLiteral(request.authority().host())
                || allowed.contains("*")
                || allowed.contains(plain("http://" + request.getHeader(HttpHeaders.HOST)));
    }

    /** Any page can post a form, so this takes the broker's very own origin, or one that is listed by name. */
    public boolean allowsPosting(HttpServerRequest request) {
        String header = request.getHeader(HttpHeaders.ORIGIN);
        if (header == null || "same-origin".equals(request.getHeader(FETCH_SITE))) {
            return true;
        }
        String origin = plain(header);
        String host = plain(String.valueOf(request.getHeader(HttpHeaders.HOST)));
        return allowed.contains(origin)
                || (origin.equals("https://" + host) && request.isSSL())
                || (origin.equals("http://" + host)
                        && request.authority() != null
                        && isLiteral(request.authority().host()));
    }

    /** Whether no site can have this host as its own. */
    private static boolean isLiteral(String host) {
        return LOOPBACK.contains(host) || NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    }

    /** On loopback the Host header proves nothing: any site can point a name of its own at 127.0.0.1. */
    private static boolean isNeighbour(URI origin, HttpServerRequest request) {
        return LOOPBACK.contains(origin.getHost()) || (namesHost(origin, request) && !onLoopback(request));
    }

    /**
     * Libraries such as Paho for Python send the address that they dial as their origin. So does a site that has pointed
     * its own name at the broker, but only over plain HTTP, and from a browser, which always names itself and never
     * spells out port 80.
     */
    private static boolean isOwnAddress(URI origin, HttpServerRequest request) {
        if (!namesHost(origin, request)) {
            return false;
        }
        String host = origin.getHost();
        boolean forgeable = !"https".equals(origin.getScheme()) && origin.getPort() != HTTP_PORT && !isLiteral(host);
        return request.getHeader(HttpHeaders.USER_AGENT) == null
                ? !(forgeable && onLoopback(request))
                : !forgeable && origin.getPort() == request.authority().port();
    }

    private static boolean namesHost(URI origin, HttpServerRequest request) {
        HostAndPort authority = request.authority();
        return authority != null && origin.getHost().equalsIgnoreCase(authority.host());
    }

    private static boolean onLoopback(HttpServerRequest request) {
        InetSocketAddress local =
                (InetSocketAddress) VertxInternals.channel(request.connection()).localAddress();
        return local.getAddress().isLoopbackAddress();
    }

    private static String plain(String origin) {
        String text = origin.strip().toLowerCase(Locale.ROOT);
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }
}
