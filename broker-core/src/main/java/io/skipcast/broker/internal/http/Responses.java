package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the routes' responses have in common. An {@code origin} is that of a page which may read the response. */
final class Responses {
    private Responses() {}

    static Map<String, String> headers(@Nullable String origin) {
        Map<String, String> headers = new LinkedHashMap<>();
        // A proxy that compressed a stream would hold its events back.
        headers.put("Cache-Control", "no-cache, no-store, no-transform");
        headers.put("X-Content-Type-Options", "nosniff");
        headers.put("Vary", "Origin");
        if (origin != null) {
            headers.put("Access-Control-Allow-Origin", origin);
            headers.put("Access-Control-Allow-Credentials", "true");
        }
        return headers;
    }

    static Map<String, String> headers(@Nullable String origin, HttpRefusal refusal) {
        Map<String, String> headers = headers(origin);
        headers.put("Content-Type", "application/json");
        if (refusal.isTemporary()) {
            headers.put("Retry-After", "1");
        } else if (refusal.status() == HttpRefusal.UNAUTHORIZED) {
            // Not Basic: a browser would ask for a password, and then send it along for any page.
            headers.put("WWW-Authenticate", "Bearer");
        }
        return headers;
    }

    static JsonObject body(HttpRefusal refusal) {
        return JsonObject.of("status", refusal.status(), "error", refusal.reason());
    }

    static void noContent(HttpServerResponse response, @Nullable String origin) {
        response.headers().addAll(headers(origin));
        response.setStatusCode(204).end();
    }

    /**
     * A body that is still coming is read and dropped before the socket closes, since closing at once could destroy the
     * response. The port's idle timer ends that.
     */
    static void refuse(HttpServerRequest request, @Nullable String origin, HttpRefusal refusal, JsonObject body) {
        HttpServerResponse response = request.response().setStatusCode(refusal.status());
        response.headers().addAll(headers(origin, refusal));
        if (!request.isEnded()) {
            response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
            request.handler(dropped -> {})
                    .endHandler(ended -> request.connection().close())
                    .resume();
        }
        response.end(body.toBuffer());
    }
}
