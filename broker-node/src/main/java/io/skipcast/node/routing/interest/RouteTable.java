package io.skipcast.node.routing.interest;

import io.skipcast.node.model.FilterTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Some subscriber keys, arranged so that the route of any topic that they cover can be read off. */
final class RouteTable {
    private static final int HOLDER_BYTES = 256;

    /** Each pattern's own route. There may be one for each user, so a lookup should touch little memory. */
    private final FilterTree<Route> routes = new FilterTree<>();

    private final List<Route> matches = new ArrayList<>(1);
    private long bytes;

    static long bytesOf(Route.Holder holder) {
        return HOLDER_BYTES + holder.interest().filter().pattern().length();
    }

    long bytes() {
        return bytes;
    }

    void add(Route.Holder holder) {
        change(holder, true);
    }

    void remove(Route.Holder holder) {
        change(holder, false);
    }

    Route route(String topic) {
        matches.clear();
        routes.match(topic, matches);
        return Route.union(matches);
    }

    private void change(Route.Holder holder, boolean present) {
        String pattern = holder.interest().filter().pattern();
        Route route = Objects.requireNonNullElse(routes.get(pattern), Route.NOWHERE);
        if (route.has(holder) == present) {
            return;
        }
        Route changed = present ? route.with(holder) : route.without(holder);
        bytes += present ? bytesOf(holder) : -bytesOf(holder);
        if (changed.isEmpty()) {
            routes.remove(pattern);
        } else {
            routes.put(pattern, changed);
        }
    }
}
