package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.mqtt.transport.StreamRequest;
import io.skipcast.broker.internal.mqtt.transport.WebSocketEndpoint;
import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.HistoryCursor;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@code GET /sse}, and hands its socket to the transport. Other parameters, such as a cache buster, are let be. */
record SseRoute(WebSocketEndpoint endpoint, Duration keepAlive) {
    private static final int MAX_FILTERS = 100;

    void open(HttpServerRequest request, @Nullable String origin) {
        Query query = Query.of(request);
        StreamRequest subscription = subscription(query, request.getHeader("Last-Event-ID"));
        Authorization login = Authorization.of(request, query.one("access_token"));
        EventStream response = new EventStream(
                request.version() == HttpVersion.HTTP_1_0 ? EventFormat.UNTIL_CLOSE : EventFormat.CHUNKED,
                keepAlive,
                origin,
                String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(EventStream.MEDIA_TYPE));
        request.endHandler(
                ended -> endpoint.openStream(request, login.user(), login.password(), subscription, response));
    }

    /** A browser comes back with the URL that it began with, so {@code Last-Event-ID} counts before {@code from}. */
    private static StreamRequest subscription(Query query, @Nullable String lastEventId) {
        List<Filter> filters = filters(query.all("topic"));
        String options = FilterOptions.NAMES.stream()
                .filter(name -> !name.equals(FilterOptions.FROM))
                .flatMap(name -> Stream.ofNullable(query.one(name)).map(value -> FilterOptions.pair(name, value)))
                .collect(Collectors.joining("&"));
        boolean resumes = lastEventId != null && !lastEventId.isEmpty();
        // It is empty where a page passes on the lastEventId of a stream that had none.
        String from = query.one(FilterOptions.FROM);
        try {
            return resumes
                    ? new StreamRequest(filters, options, HistoryCursor.parse(String.valueOf(lastEventId)), null)
                    : new StreamRequest(
                            filters, options, from == null || from.isEmpty() ? null : FilterOptions.start(from), null);
        } catch (IllegalArgumentException e) {
            if (resumes) {
                return new StreamRequest(filters, options, null, "Last-Event-ID is not a cursor");
            }
            throw HttpRefusal.badRequest(String.valueOf(e.getMessage()));
        }
    }

    private static List<Filter> filters(List<String> topics) {
        if (topics.isEmpty() || topics.size() > MAX_FILTERS) {
            throw HttpRefusal.badRequest("name 1 to " + MAX_FILTERS + " filters, as in /sse?topic=scores/%23");
        }
        return topics.stream().distinct().map(SseRoute::filter).toList();
    }

    private static Filter filter(String text) {
        if (Stream.of("$share/", "$with/", "$skipcast/").anyMatch(text::startsWith)) {
            throw HttpRefusal.badRequest("$share, $with and $skipcast are for MQTT; a stream's options are parameters");
        }
        // A query's + is a space, and a level that is just a space is never what was meant.
        String pattern = text.replaceAll("(?<=^|/) (?=/|$)", "+");
        try {
            return Filter.parse(pattern);
        } catch (IllegalArgumentException e) {
            throw HttpRefusal.badRequest("bad topic: " + e.getMessage());
        }
    }
}
