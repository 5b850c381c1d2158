package io.skipcast.node.session;

import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.history.Outlet;
import io.skipcast.node.history.Replays;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.ReplayFailure;
import java.util.List;
import java.util.Set;

/** Opens subscriptions with cursors, within the limits that ordinary ones have, and in place of those to the same filters. */
final class ReplayHandler {
    private final Replays replays;
    private final SessionTable table;
    private final int maxSubscriptions;

    ReplayHandler(Replays replays, SessionTable table, int maxSubscriptions) {
        this.replays = replays;
        this.table = table;
        this.maxSubscriptions = maxSubscriptions;
    }

    ReplayHandle open(Session session, Outlet outlet, ReplayRequest request, ReplayListener listener) {
        int filters = Set.copyOf(request.filters()).size();
        if (session.subscriptions.size() + outlet.size() + filters > maxSubscriptions
                || !table.grantsSubscriptions(session.user, filters)) {
            return replays.refuse(
                    listener,
                    new ReplayFailure(
                            ReplayFailure.Kind.LIMIT,
                            "it would pass limits.subscriptions, limits.per-user.subscriptions or limits.session-memory"));
        }
        return replays.open(outlet, request, new ReplayListener() {
            @Override
            public void opened(String cursor) {
                replace(session, request.filters());
                listener.opened(cursor);
            }

            @Override
            public void failed(ReplayFailure failure) {
                listener.failed(failure);
            }

            @Override
            public void progressed(String cursor) {
                listener.progressed(cursor);
            }
        });
    }

    void count(String user, int change) {
        table.countReplays(user, change);
    }

    private void replace(Session session, List<String> patterns) {
        List<Filter> ordinary = patterns.stream()
                .map(pattern -> new Filter(pattern, ""))
                .filter(session.subscriptions::contains)
                .toList();
        if (!ordinary.isEmpty()) {
            table.unsubscribe(session, ordinary);
        }
    }
}
