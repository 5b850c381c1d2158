package io.skipcast.node.history;

import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How many subscriptions may catch up at once, and how much each may have in memory. All stays well within the queues' limits. */
final class ReplayBudget {
    private static final long MAX_PAGE_BYTES = 512 << 10;

    /** So many of a connection's replays may each be a probe behind in their charges, which is an eighth of its queue. */
    private static final int CHARGED_BY_GROUP = 8;

    private final QueueBudget queues;
    private final Stats stats;
    private final int perBroker;
    private final int perUser;
    private final Map<String, Integer> byUser = new HashMap<>();
    private int catchingUp;

    ReplayBudget(QueueBudget queues, Stats stats, ReplayOptions options) {
        this.queues = queues;
        this.stats = stats;
        perBroker = options.perBroker();
        perUser = options.perUser();
    }

    /** Why no new replay may start, or null. Clients with no user name do not count as one user. */
    @Nullable
    ReplayFailure refusal(String user) {
        if (catchingUp >= perBroker) {
            return limit("the broker is serving " + perBroker + " replays (limits.replays)");
        }
        return !user.isEmpty() && byUser.getOrDefault(user, 0) >= perUser
                ? limit("the user has " + perUser + " replays on this broker (limits.per-user.replays)")
                : null;
    }

    void started(Outlet outlet) {
        count(outlet, 1);
        stats.add(Count.REPLAYS_STARTED, 1);
    }

    void finished(Outlet outlet) {
        count(outlet, -1);
        stats.add(Count.REPLAYS_FINISHED, 1);
    }

    /** A replay has two pages on their way at most. The more there are, the smaller their pages. */
    long pageBytes(Outlet outlet) {
        long ofBroker = queues.brokerBytes() / 32 / Math.max(1, catchingUp);
        long ofClient = queues.clientBytes() / 16 / Math.max(1, outlet.catchingUp);
        return Math.max(1, Math.min(MAX_PAGE_BYTES, Math.min(ofBroker, ofClient)));
    }

    /** The live messages that a replay may hold while it reads what comes before them. */
    long holdBytes(Outlet outlet) {
        return 4 * pageBytes(outlet);
    }

    /** Whether a connection's next replay must be charged for each live message, and not along with its group. */
    static boolean chargesEachMessage(Outlet outlet) {
        return outlet.replays.size() >= CHARGED_BY_GROUP;
    }

    /** After this much of live messages, a connection is asked whether it keeps up. */
    long probeBytes() {
        return Math.min(MAX_PAGE_BYTES, queues.clientBytes() / 64);
    }

    /** Whether a connection can be given this much more, well before its queue is full. An empty queue takes any message. */
    boolean hasRoom(Outlet outlet, long bytes) {
        return outlet.unsentBytes() == 0 || outlet.unsentBytes() + bytes <= queues.clientBytes() / 2;
    }

    /** Whether a live subscriber should read on from the history, in place of being given this much more. */
    boolean isBehind(Outlet outlet, long bytes) {
        return !hasRoom(outlet, bytes)
                || (queues.usedBytes() > queues.brokerBytes() / 2 && outlet.unsentBytes() > pageBytes(outlet));
    }

    private void count(Outlet outlet, int change) {
        catchingUp += change;
        outlet.catchingUp += change;
        byUser.merge(outlet.request.user(), change, (before, added) -> before + added == 0 ? null : before + added);
    }

    private static ReplayFailure limit(String reason) {
        return new ReplayFailure(ReplayFailure.Kind.LIMIT, reason + "; try again shortly");
    }
}
