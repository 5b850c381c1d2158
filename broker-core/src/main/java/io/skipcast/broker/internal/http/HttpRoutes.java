package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.mqtt.transport.WebSocketEndpoint;
import io.skipcast.node.stats.Count;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Serves {@code /sse} and {@code /publish} on one event loop, to the origins that may use them. */
public final class HttpRoutes implements Handler<HttpServerRequest> {
    private final WebSocketEndpoint endpoint;
    private final SseRoute streams;
    private final PublishQueue publishes;
    private final Handler<HttpServerRequest> otherPaths;

    public HttpRoutes(WebSocketEndpoint endpoint, Duration keepAlive, Handler<HttpServerRequest> otherPaths) {
        this.endpoint = endpoint;
        this.streams = new SseRoute(endpoint, keepAlive);
        this.publishes = new PublishQueue(endpoint.loop());
        this.otherPaths = otherPaths;
    }

    @Override
    public void handle(HttpServerRequest request) {
        switch (String.valueOf(request.path())) {
            case "/sse" -> serve(request, HttpMethod.GET, endpoint.origins().allowsReading(request), streams::open);
            case "/publish" ->
                serve(request, HttpMethod.POST, endpoint.origins().allowsPosting(request), this::publish);
            default -> otherPaths.handle(request);
        }
    }

    private void publish(HttpServerRequest request, @Nullable String origin) {
        new PublishRequest(endpoint, publishes, request, origin).start();
    }

    private void serve(
            HttpServerRequest request,
            HttpMethod method,
            boolean allowed,
            BiConsumer<HttpServerRequest, @Nullable String> route) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (!allowed) {
            String page = origin == null ? "http://" + request.getHeader(HttpHeaders.HOST) : origin;
            refuse(
                    request,
                    null,
                    Count.REFUSED_ORIGIN,
                    new HttpRefusal(HttpRefusal.FORBIDDEN, "websocket.origins does not list " + page));
        } else if (HttpMethod.OPTIONS.equals(request.method())) {
            request.response()
                    .putHeader("Access-Control-Allow-Methods", method.name())
                    .putHeader(
                            "Access-Control-Allow-Headers", "Authorization, Cache-Control, Content-Type, Last-Event-ID")
                    .putHeader("Access-Control-Max-Age", "600");
            Responses.noContent(request.response(), origin);
        } else if (!method.equals(request.method())) {
            request.response().putHeader(HttpHeaders.ALLOW, method + ", OPTIONS");
            refuse(request, origin, Count.REFUSED_REQUESTS, new HttpRefusal(HttpRefusal.WRONG_METHOD, "use " + method));
        } else {
            try {
                route.accept(request, origin);
            } catch (HttpRefusal refusal) {
                refuse(request, origin, Count.REFUSED_REQUESTS, refusal);
            }
        }
    }

    private void refuse(HttpServerRequest request, @Nullable String origin, Count count, HttpRefusal refusal) {
        endpoint.loop().services().stats().add(count, 1);
        endpoint.loop()
                .services()
                .refusals()
                .refused("HTTP request", null, null, String.valueOf(request.remoteAddress()), refusal.reason());
        Responses.refuse(request, origin, refusal, Responses.body(refusal));
    }
}
