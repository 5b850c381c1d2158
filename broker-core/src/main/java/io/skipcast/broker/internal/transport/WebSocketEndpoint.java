package io.skipcast.broker.internal.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.skipcast.broker.internal.loop.VertxInternals;
import io.skipcast.node.stats.Count;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP side of a WebSocket port, on one event loop: it upgrades {@code /mqtt}, and passes other paths on. */
final class WebSocketEndpoint {
    static final List<String> SUBPROTOCOLS = List.of("mqtt", "mqttv3.1");

    private static final Logger LOG = LoggerFactory.getLogger(WebSocketEndpoint.class);
    private static final String PATH = "/mqtt";
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

    private final ConnectionLoop loop;
    private final List<String> allowedOrigins;
    private final Handler<HttpServerRequest> otherPaths;
    private final Map<HttpConnection, Long> idleTimers = new HashMap<>();

    WebSocketEndpoint(ConnectionLoop loop, List<String> allowedOrigins, Handler<HttpServerRequest> otherPaths) {
        this.loop = loop;
        this.allowedOrigins =
                allowedOrigins.stream().map(WebSocketEndpoint::plain).toList();
        this.otherPaths = otherPaths;
    }

    void connected(HttpConnection connection) {
        Channel channel = VertxInternals.channel(connection);
        if (loop.services().limits().takeSocket(channel)) {
            restartIdleTimer(connection);
            channel.closeFuture().addListener(closed -> stopIdleTimer(connection));
        }
    }

    void handle(HttpServerRequest request) {
        if (idleTimers.containsKey(request.connection())) {
            restartIdleTimer(request.connection());
        }
        if (!PATH.equals(request.path())) {
            otherPaths.handle(request);
        } else if (!allowsOrigin(request)) {
            loop.services().stats().add(Count.REFUSED_ORIGIN, 1);
            refuse(request, 403, "Pages from this origin may not connect.");
        } else if (!request.canUpgradeToWebSocket() || !offersMqtt(request)) {
            refuse(request, 400, "This path takes a WebSocket with the subprotocol mqtt.");
        } else {
            upgrade(request);
        }
    }

    private void upgrade(HttpServerRequest request) {
        SocketAddress remote = request.remoteAddress();
        HttpConnection connection = request.connection();
        request.toWebSocket()
                .onSuccess(socket -> {
                    stopIdleTimer(connection);
                    ChannelHandlerContext end = VertxInternals.pipelineEnd(socket);
                    loop.open(new WebSocketClientSocket(end, remote), end);
                })
                .onFailure(failure -> LOG.debug("The WebSocket handshake of {} failed", remote, failure));
    }

    /** Only browsers name an origin, and only they need the check: any site could use its visitors' network. */
    private boolean allowsOrigin(HttpServerRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin == null || allowedOrigins.contains("*") || allowedOrigins.contains(plain(origin))) {
            return true;
        }
        try {
            String host = allowedOrigins.isEmpty() ? new URI(plain(origin)).getHost() : null;
            return host != null && (LOOPBACK.contains(host) || isOwnName(host, request));
        } catch (URISyntaxException e) {
            return false;
        }
    }

    /** On loopback the Host header proves nothing: any site can point a name of its own at 127.0.0.1. */
    private static boolean isOwnName(String host, HttpServerRequest request) {
        HostAndPort authority = request.authority();
        InetSocketAddress local =
                (InetSocketAddress) VertxInternals.channel(request.connection()).localAddress();
        return authority != null
                && host.equalsIgnoreCase(authority.host())
                && !local.getAddress().isLoopbackAddress();
    }

    private static boolean offersMqtt(HttpServerRequest request) {
        return request.headers().getAll("Sec-WebSocket-Protocol").stream()
                .flatMap(header -> Stream.of(header.split(",")))
                .anyMatch(offered -> SUBPROTOCOLS.contains(offered.strip()));
    }

    private static void refuse(HttpServerRequest request, int status, String why) {
        request.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .end(why + "\n");
    }

    private static String plain(String origin) {
        String text = origin.strip().toLowerCase(Locale.ROOT);
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }

    /** A socket that sends no whole request has as long as one that sends no CONNECT. */
    private void restartIdleTimer(HttpConnection connection) {
        stopIdleTimer(connection);
        long millis = loop.services().options().connectTimeout().toMillis();
        idleTimers.put(
                connection,
                vertx().setTimer(
                                millis, id -> VertxInternals.channel(connection).close()));
    }

    private void stopIdleTimer(HttpConnection connection) {
        Long timer = idleTimers.remove(connection);
        if (timer != null) {
            vertx().cancelTimer(timer);
        }
    }

    private Vertx vertx() {
        return loop.loop().context().owner();
    }
}
