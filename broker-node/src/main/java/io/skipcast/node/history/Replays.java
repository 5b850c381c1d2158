package io.skipcast.node.history;

import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.options.Narrowings;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This broker's subscriptions with cursors. Each belongs to a connection, and nothing of it is stored. */
public final class Replays {

    private static final long RETRY_MILLIS = 1_000;
    private static final long REPORT_MILLIS = 5_000;

    /** Makes the cluster send messages here. Each {@code route} is undone by one {@code unroute}. */
    public interface Routes {
        /** Runs {@code routed} once every matching message that is published from then on will come to {@link #deliver}. */
        void route(String pattern, Runnable routed);

        void unroute(String pattern);
    }

    private record Timer(long dueMillis, Runnable action) {}

    /** The groups that have one pattern among their filters. */
    private static final class PatternGroups {
        final List<ReplayGroup> groups = new ArrayList<>(1);
        int subscriptions;
    }

    final ReplayBudget budget;
    final Narrowings narrowings;
    final Stats stats;

    private final Supplier<List<HistoryReader>> histories;
    private final Routes routes;
    private final LeaseGate lease;
    private final Clock clock;
    private final Map<Integer, LiveFeed> feeds = new LinkedHashMap<>();
    private final Map<List<String>, ReplayGroup> groups = new HashMap<>();
    private final FilterTree<PatternGroups> byPattern = new FilterTree<>();
    private final List<PatternGroups> matches = new ArrayList<>();
    private final Set<Replay> ahead = new LinkedHashSet<>();
    private final Deque<Timer> retries = new ArrayDeque<>();
    private final Deque<Timer> reports = new ArrayDeque<>();
    private final WireWriter scratch = new WireWriter();
    private boolean advanced;
    private long messages;

    public Replays(
            Supplier<List<HistoryReader>> histories,
            Routes routes,
            LeaseGate lease,
            ReplayOptions options,
            QueueBudget queues,
            Narrowings narrowings,
            Clock clock,
            Stats stats) {
        this.histories = histories;
        this.routes = routes;
        this.lease = lease;
        budget = new ReplayBudget(queues, stats, options);
        this.narrowings = narrowings;
        this.clock = clock;
        this.stats = stats;
    }

    /** The listener hears that it has opened or failed, maybe before this returns. */
    public ReplayHandle open(Outlet outlet, ReplayRequest request, ReplayListener listener) {
        List<String> filters = request.filters().stream().distinct().sorted().toList();
        List<HistoryReader> readers = histories.get().stream()
                .filter(reader -> filters.stream().anyMatch(reader::covers))
                .toList();
        ReplayFailure refusal = refusal(outlet, request, readers);
        if (refusal != null && request.from() instanceof Start.Live) {
            // Its subscriber goes on without a cursor, so nothing is refused.
            listener.failed(refusal);
            return ReplayHandle.REFUSED;
        }
        if (refusal != null) {
            return refuse(listener, refusal);
        }
        ReplayGroup group = groups.computeIfAbsent(filters, absent -> newGroup(filters, readers));
        Replay replay = new Replay(this, group, outlet, request, listener);
        outlet.add(replay);
        group.add(replay);
        filters.forEach(pattern -> groupsOf(pattern).subscriptions++);
        group.feeds.forEach(feed -> feed.replays.add(replay));
        // During a change of view, others may publish by the old routes until this broker serves again.
        Countdown routed = new Countdown(() -> lease.then(replay::locate));
        eachPattern(group, pattern -> routes.route(pattern, routed.add()));
        routed.start();
        return replay;
    }

    public ReplayHandle refuse(ReplayListener listener, ReplayFailure failure) {
        stats.add(failure.kind() == ReplayFailure.Kind.GAP ? Count.REPLAY_GAPS : Count.REFUSED_REPLAYS, 1);
        listener.failed(failure);
        return ReplayHandle.REFUSED;
    }

    /** Takes each message that reaches this broker, and each report of progress. */
    public void deliver(InternalMessage message, String publisher) {
        if (groups.isEmpty()) {
            return;
        }
        Position position = message.position();
        boolean isMessage = !Position.isProgress(message);
        LiveFeed feed = position == null ? null : feeds.get(position.history());
        boolean fresh = position == null || feed == null || feed.advance(position, isMessage);
        advanced |= feed != null;
        if (fresh && isMessage) {
            deliverToGroups(message, publisher);
        }
    }

    /** How many subscriptions have the topic itself as their filter. */
    public int subscriptionsNaming(String topic) {
        PatternGroups named = byPattern.get(topic);
        return named == null ? 0 : named.subscriptions;
    }

    public int subscriptionsMatching(String topic) {
        List<PatternGroups> matched = new ArrayList<>();
        byPattern.match(topic, matched);
        return matched.stream().mapToInt(each -> each.subscriptions).sum();
    }

    public void tick() {
        long now = clock.millis();
        feeds.values().forEach(feed -> feed.tick(now));
        if (advanced) {
            advanced = false;
            ahead.removeIf(Replay::settle);
        }
        runDue(retries, now);
        runDue(reports, now);
    }

    InternalMessage stamp(InternalMessage message, HistoryCursor cursor) {
        return message.withCursor(cursor.encode(scratch));
    }

    void settleLater(Replay replay) {
        ahead.add(replay);
    }

    void retryLater(Replay replay) {
        retries.add(new Timer(clock.millis() + RETRY_MILLIS, replay::resume));
    }

    void reportLater(CursorReporter reporter) {
        reports.add(new Timer(clock.millis() + REPORT_MILLIS, reporter::reportIsDue));
    }

    void remove(Replay replay) {
        ReplayGroup group = replay.group;
        replay.outlet.remove(replay);
        ahead.remove(replay);
        group.remove(replay);
        group.filters.forEach(pattern -> groupsOf(pattern).subscriptions--);
        eachPattern(group, routes::unroute);
        for (LiveFeed feed : group.feeds) {
            if (feed.replays.remove(replay) && feed.replays.isEmpty()) {
                feeds.remove(feed.reader.id());
            }
        }
        if (group.isEmpty()) {
            groups.remove(group.filters);
            for (String pattern : group.filters) {
                List<ReplayGroup> sharing = groupsOf(pattern).groups;
                if (sharing.remove(group) && sharing.isEmpty()) {
                    byPattern.remove(pattern);
                }
            }
        }
    }

    private @Nullable ReplayFailure refusal(Outlet outlet, ReplayRequest request, List<HistoryReader> readers) {
        if (readers.isEmpty()) {
            return new ReplayFailure(ReplayFailure.Kind.NO_HISTORY, "no route with replay covers the filter");
        }
        for (HistoryReader reader : readers) {
            if (request.from() instanceof HistoryCursor cursor && cursor.in(reader.id()) == null) {
                return ReplayFailure.gap("the cursor has no place in the route " + reader.name());
            }
        }
        return Replay.readsHistory(request) ? budget.refusal(outlet.request.user()) : null;
    }

    private ReplayGroup newGroup(List<String> filters, List<HistoryReader> readers) {
        List<LiveFeed> covered = readers.stream()
                .map(reader -> feeds.computeIfAbsent(reader.id(), id -> new LiveFeed(reader, clock.millis())))
                .toList();
        ReplayGroup group = new ReplayGroup(this, filters, covered);
        filters.forEach(pattern -> byPattern
                .computeIfAbsent(pattern, absent -> new PatternGroups())
                .groups
                .add(group));
        return group;
    }

    private void deliverToGroups(InternalMessage message, String publisher) {
        messages++;
        byPattern.match(message.topic(), matches);
        for (PatternGroups matched : matches) {
            for (ReplayGroup group : matched.groups) {
                if (group.lastMessage != messages) {
                    group.lastMessage = messages;
                    group.deliver(message, publisher);
                }
            }
        }
        matches.clear();
    }

    private PatternGroups groupsOf(String pattern) {
        return Objects.requireNonNull(byPattern.get(pattern));
    }

    private static void eachPattern(ReplayGroup group, Consumer<String> action) {
        action.accept(Position.PROGRESS_TOPIC);
        group.filters.forEach(action);
    }

    private static void runDue(Deque<Timer> timers, long nowMillis) {
        while (!timers.isEmpty() && timers.getFirst().dueMillis <= nowMillis) {
            timers.removeFirst().action.run();
        }
    }
}
