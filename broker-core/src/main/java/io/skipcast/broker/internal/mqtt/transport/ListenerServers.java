package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.ChannelHandlerContext;
import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.skipcast.node.stats.Count;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The open ports. Each has a server on every event loop, and Vert.x deals its connections out among them. */
final class ListenerServers {

    private static final int ACCEPT_BACKLOG = 8192;

    /** To Vert.x, the servers that ask for the same negative port share one free port. */
    private static final AtomicInteger FREE_PORT_KEYS = new AtomicInteger(-1_000_000);

    private final List<ConnectionLoop> loops;
    private final TransportOptions options;
    private final List<Server> servers = new CopyOnWriteArrayList<>();
    private final AtomicBoolean hasTcp = new AtomicBoolean();

    /** What Vert.x's two kinds of server have in common. */
    private record Server(
            int port,
            @Nullable Tls tls,
            BiFunction<ServerSSLOptions, Boolean, Future<Boolean>> updateTls,
            Supplier<Future<Void>> close) {}

    ListenerServers(List<ConnectionLoop> loops, TransportOptions options) {
        this.loops = loops;
        this.options = options;
    }

    /** The first TCP listener is the one whose address clients are told. */
    Future<Integer> tcp(Listener listener) {
        boolean advertised = hasTcp.compareAndSet(false, true);
        return listen(listener, (loop, port) -> {
            NetServer server = vertx(loop).createNetServer(configure(new NetServerOptions(), listener));
            return server.exceptionHandler(failure -> handshakeFailed(loop, failure))
                    .connectHandler(socket -> {
                        ChannelHandlerContext end = VertxInternals.pipelineEnd(socket);
                        if (loop.services().limits().takeSocket(end.channel())) {
                            ClientSocket client = ClientSocket.of(end, socket.remoteAddress(), advertised, loop);
                            loop.open(client, end);
                            // No decoder stands before such a socket, to keep what was read.
                            if (client instanceof PlainClientSocket && !listener.proxyProtocol()) {
                                end.channel().config().setRecvByteBufAllocator(loop.readBuffers());
                            }
                            dropVertxSocket(vertx(loop), end);
                        }
                    })
                    .listen(port, listener.host())
                    .map(bound ->
                            new Server(bound.actualPort(), listener.tls(), bound::updateSSLOptions, bound::close));
        });
    }

    Future<Integer> webSocket(
            Listener listener,
            List<String> allowedOrigins,
            Function<WebSocketEndpoint, Handler<HttpServerRequest>> routes) {
        return listen(listener, (loop, port) -> {
            WebSocketEndpoint endpoint = new WebSocketEndpoint(loop, allowedOrigins);
            Handler<HttpServerRequest> otherPaths = routes.apply(endpoint);
            HttpServer server = vertx(loop).createHttpServer(configure(httpOptions(), listener));
            return server.exceptionHandler(failure -> handshakeFailed(loop, failure))
                    .connectionHandler(endpoint::connected)
                    .requestHandler(request -> endpoint.handle(request, otherPaths))
                    .invalidRequestHandler(endpoint::handleInvalid)
                    .listen(port, listener.host())
                    .map(bound ->
                            new Server(bound.actualPort(), listener.tls(), bound::updateSSLOptions, bound::close));
        });
    }

    Future<Void> useTls(Tls tls) {
        List<Future<Boolean>> updates = new ArrayList<>();
        for (Server server : servers) {
            if (server.tls != null) {
                updates.add(server.updateTls.apply(tls.applyTo(handshakeOptions()), true));
            }
        }
        return Future.all(updates).mapEmpty();
    }

    /** Completes once the ports are free. */
    Future<Void> close() {
        return Future.join(servers.stream().map(server -> server.close.get()).toList())
                .eventually(() -> VertxInternals.portsReleased(vertx(loops.get(0))))
                .mapEmpty();
    }

    private Future<Integer> listen(Listener listener, BiFunction<ConnectionLoop, Integer, Future<Server>> start) {
        int port = listener.port() == 0 ? FREE_PORT_KEYS.decrementAndGet() : listener.port();
        Future<Integer> bound = Future.succeededFuture(0);
        for (ConnectionLoop loop : loops) {
            bound = bound.compose(ignored -> loop.loop().submit(() -> start.apply(loop, port)))
                    .compose(listening -> listening)
                    .map(server -> {
                        servers.add(server);
                        return server.port;
                    });
        }
        return bound;
    }

    private HttpServerOptions httpOptions() {
        return new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setWebSocketSubProtocols(WebSocketEndpoint.SUBPROTOCOLS)
                .setMaxHeaderSize(WebSocketEndpoint.MAX_HEADER_BYTES)
                .setMaxInitialLineLength(WebSocketEndpoint.MAX_HEADER_BYTES)
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false);
    }

    private <O extends NetServerOptions> O configure(O server, Listener listener) {
        long timeoutMillis = options.connectTimeout().toMillis();
        server.setTcpNoDelay(true).setTcpKeepAlive(true).setAcceptBacklog(ACCEPT_BACKLOG);
        server.setUseProxyProtocol(listener.proxyProtocol());
        server.setProxyProtocolTimeout(timeoutMillis).setProxyProtocolTimeoutUnit(TimeUnit.MILLISECONDS);
        if (listener.tls() != null) {
            server.setSsl(true).setSslHandshakeTimeout(timeoutMillis).setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
            server.setSslEngineOptions(new TlsPeers());
            listener.tls().applyTo(server.getSslOptions());
        }
        return server;
    }

    private ServerSSLOptions handshakeOptions() {
        ServerSSLOptions tls = new ServerSSLOptions();
        tls.setSslHandshakeTimeout(options.connectTimeout().toMillis())
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
        return tls;
    }

    /** Its unused queues are a large part of an idle connection's memory. A host's metrics still need its events. */
    static void dropVertxSocket(Vertx vertx, ChannelHandlerContext pipelineEnd) {
        if (!vertx.isMetricsEnabled() && !pipelineEnd.isRemoved()) {
            pipelineEnd.pipeline().remove(pipelineEnd.handler());
        }
    }

    private static void handshakeFailed(ConnectionLoop loop, Throwable failure) {
        loop.services().stats().add(Count.HANDSHAKES_FAILED, 1);
        // Netty adds the client's bytes to some messages, which may hold a password.
        String cause = failure instanceof IllegalArgumentException
                ? WebSocketEndpoint.withoutQuotation(failure)
                : failure.toString().replaceAll(": \\p{XDigit}{10,}", "");
        // Vert.x does not say who sent a bad PROXY header.
        Optional<String> tlsPeer = TlsPeers.addressIn(failure);
        String action = tlsPeer.isPresent() ? "TLS handshake" : "PROXY header";
        loop.services().refusals().refused(action, null, null, tlsPeer.orElse("unknown"), cause);
    }

    private static Vertx vertx(ConnectionLoop loop) {
        return loop.loop().context().owner();
    }
}
