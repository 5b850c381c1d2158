package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.skipcast.node.stats.Count;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The HTTP side of a WebSocket port, on one event loop: it upgrades {@code /mqtt}, and passes other paths on. */
final class WebSocketEndpoint {
    /** Room for all the cookies that a busy site sets. */
    static final int MAX_HEADER_BYTES = 64 << 10;

    static final List<String> SUBPROTOCOLS = List.of("mqtt", "mqttv3.1");

    private static final String PATH = "/mqtt";

    private final ConnectionLoop loop;
    private final OriginPolicy origins;
    private final Handler<HttpServerRequest> otherPaths;
    private final Map<HttpConnection, Long> idleTimers = new HashMap<>();

    WebSocketEndpoint(ConnectionLoop loop, List<String> allowedOrigins, Handler<HttpServerRequest> otherPaths) {
        this.loop = loop;
        this.origins = new OriginPolicy(allowedOrigins);
        this.otherPaths = otherPaths;
    }

    void connected(HttpConnection connection) {
        Channel channel = VertxInternals.channel(connection);
        if (loop.services().limits().takeSocket(channel)) {
            restartIdleTimer(connection);
            channel.closeFuture().addListener(closed -> stopIdleTimer(connection));
            ChannelHandlerContext decoder = channel.pipeline().context(HttpRequestDecoder.class);
            if (decoder != null) {
                channel.pipeline()
                        .addBefore(
                                decoder.name(),
                                null,
                                new HeaderMeter(
                                        loop.services().limits(),
                                        cause -> logRefusal(connection.remoteAddress(), cause)));
            }
        }
    }

    void handle(HttpServerRequest request) {
        if (idleTimers.containsKey(request.connection())) {
            restartIdleTimer(request.connection());
        }
        meterOf(request.connection()).ifPresent(HeaderMeter::requestComplete);
        boolean upgrades = request.headers().contains(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET, true);
        if (!PATH.equals(request.path()) && !upgrades) {
            otherPaths.handle(request);
        } else if (!PATH.equals(request.path()) && !"/".equals(request.path())) {
            refuse(request, Count.REFUSED_UPGRADE, 404, "MQTT is at /mqtt.", "its path is " + request.path());
        } else if (!origins.allows(request)) {
            refuse(
                    request,
                    Count.REFUSED_ORIGIN,
                    403,
                    "Pages from this origin may not connect.",
                    "websocket.origins does not list " + request.getHeader(HttpHeaders.ORIGIN));
        } else if (!request.canUpgradeToWebSocket() || !offersMqtt(request)) {
            refuse(
                    request,
                    Count.REFUSED_UPGRADE,
                    400,
                    "This path takes a WebSocket with the subprotocol mqtt.",
                    upgrades
                            ? "it does not offer the subprotocol mqtt"
                            : "it has no Upgrade header, which a proxy may have removed");
        } else {
            upgrade(request);
        }
    }

    /** Answers what is not HTTP, or is too long. */
    void handleInvalid(HttpServerRequest request) {
        loop.services().stats().add(Count.REFUSED_UPGRADE, 1);
        logRefusal(
                request.remoteAddress(),
                String.valueOf(request.decoderResult().cause().getMessage()));
        HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER.handle(request);
    }

    private void upgrade(HttpServerRequest request) {
        SocketAddress remote = request.remoteAddress();
        HttpConnection connection = request.connection();
        meterOf(connection).ifPresent(VertxInternals.channel(connection).pipeline()::remove);
        request.toWebSocket()
                .onSuccess(socket -> {
                    stopIdleTimer(connection);
                    ChannelHandlerContext end = VertxInternals.pipelineEnd(socket);
                    loop.open(new WebSocketClientSocket(end, remote), end);
                })
                .onFailure(failure -> logRefusal(remote, String.valueOf(failure.getMessage())));
    }

    private static boolean offersMqtt(HttpServerRequest request) {
        return request.headers().getAll("Sec-WebSocket-Protocol").stream()
                .flatMap(header -> Stream.of(header.split(",")))
                .anyMatch(offered -> SUBPROTOCOLS.contains(offered.strip()));
    }

    private static Optional<HeaderMeter> meterOf(HttpConnection connection) {
        return Optional.ofNullable(VertxInternals.channel(connection).pipeline().get(HeaderMeter.class));
    }

    private void logRefusal(@Nullable SocketAddress remote, String cause) {
        loop.services().refusals().refused("WebSocket upgrade", null, null, String.valueOf(remote), cause);
    }

    private void refuse(HttpServerRequest request, Count count, int status, String why, String cause) {
        loop.services().stats().add(count, 1);
        logRefusal(request.remoteAddress(), cause);
        request.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .end(why + "\n");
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
