package io.skipcast.broker.internal.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's query parameters. No refusal quotes them, since they may hold a token. */
record Query(Map<String, List<String>> parameters) {
    static Query of(HttpServerRequest request) {
        try {
            // Netty would pass over any beyond its limit in silence. The request's line has a limit of its own.
            return new Query(QueryStringDecoder.builder()
                    .semicolonIsNormalChar(true)
                    .maxParams(Integer.MAX_VALUE)
                    .build(requireAscii(request.uri()))
                    .parameters());
        } catch (IllegalArgumentException e) {
            throw HttpRefusal.badRequest("the query is not validly percent-encoded");
        }
    }

    List<String> all(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    @Nullable
    String one(String name) {
        List<String> values = all(name);
        if (values.size() > 1) {
            throw HttpRefusal.badRequest(name + " is given twice");
        }
        return values.isEmpty() ? null : values.get(0);
    }

    /** Other bytes would be read as Latin-1, and name another topic than was meant. */
    private static String requireAscii(String uri) {
        if (uri.chars().anyMatch(character -> character > '~')) {
            throw HttpRefusal.badRequest("percent-encode what is not ASCII in the query");
        }
        return uri;
    }
}
