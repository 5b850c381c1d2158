package io.skipcast.broker.internal.routing;

import io.skipcast.broker.internal.message.FilterTree;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some subscriber keys, arranged so that the route of any topic that they cover can be read off. */
final class RouteTable {
    private static final int HOLDER_BYTES = 256;

    private final FilterTree<Cell> cells = new FilterTree<>();
    private final List<Cell> matches = new ArrayList<>(1);
    private long bytes;

    /** The holders of one pattern. */
    private static final class Cell {
        final List<Route.Holder> holders = new ArrayList<>(1);

        @Nullable
        Route route;
    }

    static long bytesOf(Route.Holder holder) {
        return HOLDER_BYTES + holder.interest().filter().pattern().length();
    }

    long bytes() {
        return bytes;
    }

    void add(Route.Holder holder) {
        String pattern = holder.interest().filter().pattern();
        Cell cell = cells.computeIfAbsent(pattern, unused -> new Cell());
        if (!cell.holders.contains(holder)) {
            cell.holders.add(holder);
            cell.route = null;
            bytes += bytesOf(holder);
        }
    }

    void remove(Route.Holder holder) {
        String pattern = holder.interest().filter().pattern();
        Cell cell = cells.get(pattern);
        if (cell != null && cell.holders.remove(holder)) {
            cell.route = null;
            bytes -= bytesOf(holder);
            if (cell.holders.isEmpty()) {
                cells.remove(pattern);
            }
        }
    }

    Route route(String topic) {
        matches.clear();
        cells.match(topic, matches);
        if (matches.size() == 1) {
            Cell cell = matches.get(0);
            if (cell.route == null) {
                cell.route = Route.of(cell.holders);
            }
            return cell.route;
        }
        if (matches.isEmpty()) {
            return Route.NOWHERE;
        }
        List<Route.Holder> holders = new ArrayList<>();
        matches.forEach(cell -> holders.addAll(cell.holders));
        return Route.of(holders);
    }
}
