package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.node.stats.Count;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The HTTP side of a WebSocket port, on one event loop: it upgrades {@code /mqtt}, and passes other paths on. */
public final class WebSocketEndpoint {
    /** Room for all the cookies that a busy site sets. */
    static final int MAX_HEADER_BYTES = 64 << 10;

    static final List<String> SUBPROTOCOLS = List.of("mqtt", "mqttv3.1");

    private static final String PATH = "/mqtt";
    private static final String BODY_WATCHER = "bodyWatcher";

    private final ConnectionLoop loop;
    private final OriginPolicy origins;

    private final Map<HttpConnection, Long> idleTimers = new HashMap<>();

    WebSocketEndpoint(ConnectionLoop loop, List<String> allowedOrigins) {
        this.loop = loop;
        this.origins = new OriginPolicy(allowedOrigins);
    }

    public ConnectionLoop loop() {
        return loop;
    }

    public OriginPolicy origins() {
        return origins;
    }

    /** What the sender of a request shows, with these credentials. */
    public ConnectAttempt attempt(
            HttpServerRequest request, String clientId, @Nullable String user, byte @Nullable [] password) {
        Channel channel = VertxInternals.channel(request.connection());
        return new ConnectAttempt(
                clientId,
                user,
                password,
                ClientSocket.certificateOf(channel),
                ClientSocket.addressOf(channel, request.remoteAddress()),
                Version.MQTT_5.level(),
                null);
    }

    /** Takes the socket of a request that has been read to its end from Vert.x, and makes it a client's connection. */
    public void openStream(
            HttpServerRequest request,
            @Nullable String user,
            byte @Nullable [] password,
            StreamRequest subscription,
            StreamProtocol protocol) {
        ChannelHandlerContext end = VertxInternals.pipelineEnd(request.connection());
        if (!end.channel().isActive()) {
            return;
        }
        stopIdleTimer(request.connection());
        ClientSocket socket = ClientSocket.of(end, request.remoteAddress(), false, loop);
        end.pipeline().remove(HttpResponseEncoder.class);
        ClientConnection connection = loop.open(socket, end);
        connection.serve(new ClientStream(connection, protocol, subscription), ClientStream.connect(user, password));
        if (!connection.closed()) {
            removeMeter(request.connection());
            end.pipeline().remove(HttpRequestDecoder.class);
            socket.reading(true);
            ListenerServers.dropVertxSocket(vertx(), end);
        }
    }

    void connected(HttpConnection connection) {
        // The server's own handler would take these for failed handshakes. A socket that breaks is no refusal.
        connection.exceptionHandler(failure -> {
            if (!(failure instanceof IOException)) {
                unreadable(connection, failure);
            }
        });
        Channel channel = VertxInternals.channel(connection);
        if (loop.services().limits().takeSocket(channel)) {
            restartIdleTimer(connection);
            channel.closeFuture().addListener(closed -> stopIdleTimer(connection));
            ChannelHandlerContext decoder = channel.pipeline().context(HttpRequestDecoder.class);
            if (decoder != null) {
                HeaderMeter meter = new HeaderMeter(
                        loop.services().limits(), cause -> logRefusal(connection.remoteAddress(), cause));
                channel.pipeline()
                        .addBefore(decoder.name(), null, meter)
                        .addAfter(decoder.name(), BODY_WATCHER, meter.bodyWatcher());
            }
        }
    }

    void handle(HttpServerRequest request, Handler<HttpServerRequest> otherPaths) {
        restartIdleTimer(request.connection());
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
        unreadable(request.connection(), request.decoderResult().cause());
        HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER.handle(request);
    }

    private void unreadable(HttpConnection connection, Throwable failure) {
        connection.exceptionHandler(again -> {});
        loop.services().stats().add(Count.REFUSED_UPGRADE, 1);
        logRefusal(connection.remoteAddress(), withoutQuotation(failure));
    }

    /** Netty quotes the line or header that it cannot read, which may hold a token. */
    static String withoutQuotation(Throwable failure) {
        return String.valueOf(failure.getMessage()).replaceFirst("(?s)[:'\"].*", "");
    }

    private void upgrade(HttpServerRequest request) {
        SocketAddress remote = request.remoteAddress();
        HttpConnection connection = request.connection();
        removeMeter(connection);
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

    private static void removeMeter(HttpConnection connection) {
        meterOf(connection)
                .ifPresent(meter -> VertxInternals.channel(connection)
                        .pipeline()
                        .remove(meter)
                        .remove(BODY_WATCHER));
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
    public void restartIdleTimer(HttpConnection connection) {
        stopIdleTimer(connection);
        if (!VertxInternals.channel(connection).isOpen()) {
            return;
        }
        long millis = loop.services().options().connectTimeout().toMillis();
        idleTimers.put(
                connection,
                vertx().setTimer(
                                millis, id -> VertxInternals.channel(connection).close()));
    }

    public void stopIdleTimer(HttpConnection connection) {
        Long timer = idleTimers.remove(connection);
        if (timer != null) {
            vertx().cancelTimer(timer);
        }
    }

    private Vertx vertx() {
        return loop.loop().context().owner();
    }
}
