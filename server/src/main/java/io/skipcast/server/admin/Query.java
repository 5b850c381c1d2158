package io.skipcast.server.admin;

import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Optional;

/** The parameters of a request. One that is wrong is refused with 400. */
record Query(RoutingContext context) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    Optional<String> optional(String name) {
        List<String> values = context.queryParam(name);
        if (values.size() > 1) {
            throw new Refusal(400, "give the parameter '" + name + "' once");
        }
        return values.stream().findFirst();
    }

    String text(String name, String fallback) {
        return optional(name).orElse(fallback);
    }

    /** The first choice, if it is left out. */
    String oneOf(String name, String... choices) {
        String value = text(name, choices[0]);
        if (!List.of(choices).contains(value)) {
            throw new Refusal(400, "'" + name + "' is one of " + String.join(", ", choices));
        }
        return value;
    }

    /** 0, if it is left out. */
    long number(String name) {
        String text = text(name, "0");
        if (!text.matches("\\d{1,18}")) {
            throw new Refusal(400, "'" + name + "' is a whole number, from 0 up");
        }
        return Long.parseLong(text);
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
