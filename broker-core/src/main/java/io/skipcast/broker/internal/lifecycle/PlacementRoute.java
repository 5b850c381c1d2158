package io.skipcast.broker.internal.lifecycle;

import io.skipcast.node.model.Topics;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;

/** Answers {@code /placement?topic=T} on the WebSocket port. Any page may ask: it learns only an advertised address. */
record PlacementRoute(Placements placements) implements Handler<HttpServerRequest> {
    @Override
    public void handle(HttpServerRequest request) {
        if (!"/placement".equals(request.path())) {
            refuse(request, 404, "this port serves /mqtt, /sse, /publish and /placement?topic=T");
            return;
        }
        request.response().putHeader("Access-Control-Allow-Origin", "*");
        if (HttpMethod.OPTIONS.equals(request.method())) {
            request.response()
                    .putHeader("Access-Control-Allow-Methods", "GET")
                    .putHeader("Access-Control-Allow-Headers", "*")
                    .setStatusCode(204)
                    .end();
        } else if (HttpMethod.GET.equals(request.method())) {
            place(request);
        } else {
            request.response().putHeader("Allow", "GET, OPTIONS");
            refuse(request, 405, "use GET");
        }
    }

    private void place(HttpServerRequest request) {
        String topic;
        try {
            topic = request.params(true).get("topic");
        } catch (IllegalArgumentException e) {
            refuse(request, 400, "the query is not validly percent-encoded");
            return;
        }
        String problem = topic == null ? "name a topic, as in /placement?topic=scores/1" : Topics.nameProblem(topic);
        if (problem != null) {
            refuse(request, 400, problem);
            return;
        }
        placements
                .brokerFor(topic)
                .ifPresentOrElse(
                        broker -> answer(
                                request,
                                200,
                                new JsonObject()
                                        .put("broker", broker.name())
                                        .put("mqtt", broker.mqtt())
                                        .put("websocket", broker.websocket())),
                        () -> refuse(request, 503, "no broker takes clients: this one is joining or draining"));
    }

    private static void refuse(HttpServerRequest request, int status, String problem) {
        answer(request, status, new JsonObject().put("error", problem));
    }

    private static void answer(HttpServerRequest request, int status, JsonObject body) {
        request.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "application/json")
                .putHeader("Cache-Control", "no-store")
                .end(body.encode());
    }
}
