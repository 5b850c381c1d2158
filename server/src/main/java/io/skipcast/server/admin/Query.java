package io.skipcast.server.admin;

import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** The parameters of a request. One that is wrong is refused with 400. */
record Query(RoutingContext context) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    String text(String name, String fallback) {
        List<String> values = context.queryParam(name);
        if (values.size() > 1) {
            throw new Refusal(400, "give the parameter '" + name + "' once");
        }
        return values.isEmpty() ? fallback : values.get(0);
    }

    String required(String name) {
        String value = text(name, "");
        if (value.isEmpty()) {
            throw new Refusal(400, "the parameter '" + name + "' is required");
        }
        return value;
    }

    /** The size of a page. */
    int limit() {
        String text = text("limit", Integer.toString(DEFAULT_LIMIT));
        int limit = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new Refusal(400, "'limit' is a number from 1 to " + MAX_LIMIT);
        }
        return limit;
    }
}
