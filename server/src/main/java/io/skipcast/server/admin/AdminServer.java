package io.skipcast.server.admin;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The admin port of one broker, standalone or embedded. It has threads of its own, so that it answers while the broker
 * is busy or draining.
 *
 * <pre>{@code
 * PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
 * Broker broker = Broker.builder().meterRegistry(meters).start();
 * AdminServer admin = AdminServer.start(broker, meters, AdminOptions.loopback(8080));
 * }</pre>
 */
public final class AdminServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
    /** Room for the longest topic with every byte escaped. */
    private static final int MAX_REQUEST_LINE_BYTES = 3 * 65_535 + 1024;

    private static final int IDLE_SECONDS = 60;
    private static final int WORKERS = 4;
    private static final long TLS_POLL_MILLIS = 2_000;

    private final Vertx vertx;
    private final HttpServer server;
    private final AdminOptions options;
    private final AtomicBoolean closed = new AtomicBoolean();

    private AdminServer(Vertx vertx, HttpServer server, AdminOptions options) {
        this.vertx = vertx;
        this.server = server;
        this.options = options;
    }

    /**
     * @param meters the registry that the broker was given
     * @throws BrokerException if the port cannot be opened
     */
    public static AdminServer start(Broker broker, PrometheusMeterRegistry meters, AdminOptions options) {
        Supplier<KeyManagerFactory> tlsKeys = options.tlsKeys();
        KeyManagerFactory keys = tlsKeys == null ? null : tlsKeys.get();
        // Resolving the class path would need a writable temporary directory.
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(WORKERS)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        HttpServer server = vertx.createHttpServer(new HttpServerOptions()
                        .setSsl(keys != null)
                        .setKeyCertOptions(keys == null ? null : KeyCertOptions.wrap(keys))
                        .setUseAlpn(false)
                        .setHttp2ClearTextEnabled(false)
                        .setHandle100ContinueAutomatically(true)
                        .setUseSemicolonAsQueryParamDelimiter(false)
                        .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES)
                        .setIdleTimeout(IDLE_SECONDS))
                .exceptionHandler(e -> LOG.debug("An admin connection failed: {}", e.toString()))
                .requestHandler(routes(vertx, broker, meters, options));
        try {
            server.listen(options.port(), options.bind())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            vertx.close().await();
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new BrokerException(
                    "cannot open the admin port " + options + " (" + cause
                            + "); stop what uses it, or choose another with --admin-port or admin.bind",
                    e);
        }
        if (tlsKeys != null && keys != null) {
            renewKeys(vertx, server, tlsKeys, keys);
        }
        return new AdminServer(vertx, server, options);
    }

    private static void renewKeys(
            Vertx vertx, HttpServer server, Supplier<KeyManagerFactory> source, KeyManagerFactory first) {
        AtomicReference<KeyManagerFactory> inUse = new AtomicReference<>(first);
        vertx.setPeriodic(
                TLS_POLL_MILLIS,
                timer -> vertx.executeBlocking(source::get)
                        .compose(keys -> keys.equals(inUse.getAndSet(keys))
                                ? Future.succeededFuture(false)
                                : server.updateSSLOptions(
                                        new ServerSSLOptions().setKeyCertOptions(KeyCertOptions.wrap(keys)), true))
                        .onFailure(e -> LOG.error("The admin port keeps its old certificate: {}", e.getMessage())));
    }

    public URI url() {
        String host = options.bind().contains(":") ? "[" + options.bind() + "]" : options.bind();
        return URI.create((options.tlsKeys() == null ? "http://" : "https://") + host + ":" + server.actualPort());
    }

    /** Lets the requests under way finish, and leaves the broker running. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            server.shutdown(Duration.ofSeconds(1)).await();
            vertx.close().await();
        }
    }

    static Router routes(Vertx vertx, Broker broker, PrometheusMeterRegistry meters, AdminOptions options) {
        Router router = Router.router(vertx);
        router.route().handler(AdminServer::addSafetyHeaders).failureHandler(AdminServer::explainFailure);
        router.errorHandler(400, context -> refuse(context, 400, "the request is malformed"));
        router.errorHandler(405, context -> refuse(context, 405, "that route takes another method"));
        router.errorHandler(404, context -> refuse(context, 404, "no such route; see /api/v1/openapi.yaml"));

        // Probes carry no token, and may call the broker by any name.
        router.get("/health/live").handler(context -> AdminApi.send(context, 200, Map.of("status", "live")));
        router.get("/health/ready").handler(context -> readiness(context, broker));
        // The console's files hold no data, and it must load in order to ask for the token.
        ConsolePages.addTo(router);
        router.route().handler(new Guard(options.token()));

        router.get("/metrics")
                .blockingHandler(
                        context -> context.response()
                                .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                                .end(meters.scrape()),
                        false);
        router.get("/api/v1/openapi.yaml").handler(resource("openapi.yaml", "application/yaml"));
        new AdminApi(broker, meters).addTo(router);
        return router;
    }

    /** Serves a file that lies beside this class in the jar. */
    static Handler<RoutingContext> resource(String name, String contentType) {
        try (InputStream in = Objects.requireNonNull(AdminServer.class.getResourceAsStream(name), name)) {
            Buffer content = Buffer.buffer(in.readAllBytes());
            return context ->
                    context.response().putHeader("Content-Type", contentType).end(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void readiness(RoutingContext context, Broker broker) {
        boolean ready = broker.isReady();
        AdminApi.send(context, ready ? 200 : 503, Map.of("status", ready ? "ready" : "not ready"));
    }

    private static void addSafetyHeaders(RoutingContext context) {
        context.response()
                .putHeader("Cache-Control", "no-store")
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'");
        context.next();
    }

    private static void explainFailure(RoutingContext context) {
        Throwable failure = context.failure();
        if (failure instanceof Refusal refusal) {
            refuse(context, refusal.status(), refusal.getMessage());
        } else if (failure instanceof BrokerException) {
            refuse(context, 503, failure.getMessage());
        } else if (context.statusCode() >= 400 && context.statusCode() < 500) {
            refuse(context, context.statusCode(), "the request is malformed");
        } else {
            LOG.error(
                    "{} {} failed",
                    context.request().method(),
                    context.request().path(),
                    failure);
            refuse(context, 500, "the request failed; see the broker's log");
        }
    }

    private static void refuse(RoutingContext context, int status, @Nullable String message) {
        AdminApi.send(context, status, Map.of("error", String.valueOf(message)));
    }
}
