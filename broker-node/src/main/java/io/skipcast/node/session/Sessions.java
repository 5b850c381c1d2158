package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.MovableClient;
import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.history.Replays;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.options.Narrowings;
import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.pacing.Pacing;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.Router;
import io.skipcast.node.routing.publish.LocalDelivery;
import io.skipcast.node.routing.publish.PublishFlush;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Shard;
import io.skipcast.node.storage.ShardContents;
import io.skipcast.node.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Assembles this package, and is the node's one way into it. */
public final class Sessions {
    private final Peers peers;
    private final LeaseGate lease;
    private final Stats stats;
    private final PublishFlush flush;
    private final Backlogs backlogs;
    private final RetainedReads retained;
    private final SubscriptionIndex index;
    private final Dispatcher dispatcher;
    private final Replays replays;
    private final Pacing pacing;
    private final Qos2Receiver publishes;
    private final Wills wills;
    private final PresenceInterest presenceInterest;
    private final Presence presence;
    private final Relocation relocation;
    private final SessionTable table;
    private final SessionBinder binder;
    private final DuplicateSessionResolver duplicates;
    private final ConnectHandler connects;
    private final SessionSpreader spreader;
    private final SessionAdmin admin;
    private final SessionExport export;
    private final SessionImport imports;
    private final SessionConnection.Services services;

    public Sessions(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Clock clock,
            Stats stats,
            SessionOptions options,
            UserBudget users,
            OfflineRights rights,
            RetainedStore retainedStore,
            Slices slices,
            Router router,
            Backlogs backlogs,
            RetainedReads retained,
            QueueBudget queues,
            Supplier<List<HistoryReader>> histories,
            OptionsFormat optionsFormat,
            @Nullable PresenceFormat presenceFormat,
            BiConsumer<String, InternalMessage> onWillPublished) {
        this.peers = peers;
        this.lease = lease;
        this.stats = stats;
        this.backlogs = backlogs;
        this.retained = retained;
        flush = router.flush();
        wills = new Wills(
                backlogs,
                router.pipeline(),
                slices,
                clock,
                stats,
                options.willBytes(),
                users,
                retainedStore,
                rights,
                presenceFormat,
                onWillPublished);
        presenceInterest = new PresenceInterest(peers);
        presence = new Presence(presenceFormat, presenceInterest, wills);
        relocation = new Relocation(clock, stats, wills, presence);
        Narrowings narrowings = new Narrowings(optionsFormat, users.open(), stats);
        pacing = new Pacing(clock, queues, stats);
        index = new SubscriptionIndex(
                router.advertiser(), relocation, slices, users.open(), narrowings, presenceInterest);
        publishes = new Qos2Receiver(router.pipeline(), storage, lease);
        table = new SessionTable(index, backlogs, publishes, relocation, clock, stats, options.memoryBytes(), users);
        replays = new Replays(histories, index, lease, options.replays(), queues, narrowings, clock, stats);
        dispatcher = new Dispatcher(index, rights, table, backlogs, retained, replays, stats);
        binder = new SessionBinder(
                lease,
                storage,
                backlogs,
                table,
                index,
                wills,
                presence,
                relocation,
                new TakeoverLog(clock),
                options.maxInFlight());
        SessionRetirer retirer = new SessionRetirer(peers, lease, storage, backlogs, table, binder, wills);
        duplicates = new DuplicateSessionResolver(peers, storage, table, binder, retirer);
        ConnectHandler.Steps steps = new ConnectHandler.Steps(
                new ClientIdLock(peers, lease, table, backlogs, wills),
                new Handover(peers, flush, backlogs, table, index, binder, stats),
                duplicates,
                retirer,
                binder);
        connects = new ConnectHandler(
                peers, lease, storage, clock, stats, backlogs, table, wills, steps, options.connackMillis());
        spreader = new SessionSpreader(
                peers,
                clock,
                options.spreading(),
                backlogs,
                table,
                new OfflineMover(peers, lease, storage, stats, connects, steps));
        admin = new SessionAdmin(peers, lease, slices, table, connects, steps);
        export = new SessionExport(peers, table, backlogs, admin);
        imports = new SessionImport(peers, lease, storage, clock, backlogs, table, index, admin);
        int maxSubscriptions = options.maxSubscriptions();
        SubscribeHandler subscribing = new SubscribeHandler(
                lease, storage, slices, index, table, retained, stats, maxSubscriptions, queues.clientBytes());
        ReplayHandler replaying = new ReplayHandler(replays, table, maxSubscriptions);
        GroupReturns returns = new GroupReturns(router.pipeline(), clock, queues.clientBytes());
        services = new SessionConnection.Services(
                publishes, subscribing, replaying, binder, router.pipeline(), pacing, stats, returns);
    }

    /** Takes in the sessions and wills of a shard. */
    public ShardContents open(Shard shard) {
        return backlogs.open(shard, new ShardEvents());
    }

    public LocalDelivery localDelivery() {
        return dispatcher;
    }

    /** Admits a client, or turns it away if there is a {@code refusal}. */
    public ClientHandle connect(ConnectedClient client, ConnectRequest request, @Nullable DisconnectReason refusal) {
        SessionConnection connection = new SessionConnection(client, request, services);
        binder.connections().add(connection);
        if (refusal == null) {
            connects.admit(connection);
        } else {
            binder.dismiss(connection, refusal);
        }
        return connection;
    }

    /** Sends a client to another broker, without touching its session. */
    public ClientHandle refer(MovableClient client, ConnectRequest request, String address) {
        SessionConnection connection = new SessionConnection(client, request, services);
        connection.end();
        stats.add(Count.CLIENTS_REDIRECTED, 1);
        client.refer(address);
        return connection;
    }

    public Relocation relocation() {
        return relocation;
    }

    /** Sees off up to {@code limit} more connections, the oldest first. Those that can be moved are. */
    public void evacuate(int limit, Function<ConnectRequest, String> destination) {
        List<SessionConnection> next = binder.connections().stream()
                .filter(connection -> !connection.evacuated)
                .limit(limit)
                .toList();
        for (SessionConnection connection : next) {
            connection.evacuated = true;
            if (!relocation.evacuate(connection, destination)) {
                binder.dismiss(connection, DisconnectReason.SHUTTING_DOWN);
            }
        }
    }

    /** Dismisses up to {@code limit} connections, the oldest first. */
    public void dismiss(int limit, DisconnectReason reason) {
        binder.connections().stream().limit(limit).toList().forEach(connection -> binder.dismiss(connection, reason));
    }

    public SessionExport export() {
        return export;
    }

    public SessionAdmin admin() {
        return admin;
    }

    /** Whether no client is connected or being admitted, and no will waits its turn. */
    public boolean deserted() {
        return binder.connections().isEmpty() && connects.idle() && wills.noneWaiting();
    }

    public List<ClientInfo> list(String afterClientId, int limit) {
        NavigableMap<String, Session> page = new TreeMap<>();
        // Once the page is full, one comparison turns away nearly every other session.
        String pushedOut = null;
        for (Session session : table.all()) {
            if ((pushedOut == null || session.clientId.compareTo(pushedOut) < 0)
                    && session.clientId.compareTo(afterClientId) > 0) {
                page.put(session.clientId, session);
                pushedOut = page.size() > limit ? page.pollLastEntry().getKey() : null;
            }
        }
        return page.values().stream().map(ClientInfo::of).toList();
    }

    public int sessionCount() {
        return table.all().size();
    }

    public TopicSubscriptions subscriptionsTo(String topic) {
        return TopicSubscriptions.count(topic, index, replays);
    }

    public int subscriptionCount() {
        return index.size();
    }

    /** The weight of the requests that wait for a subscription to be acknowledged. */
    public long waitingBytes() {
        return services.waitingBytes;
    }

    /** Call when the view's shards are open. Afterwards each session has one copy in the cluster. */
    public void resolveDuplicates(Runnable done) {
        duplicates.resolve(() -> presenceInterest.enterView(done));
    }

    public void activated() {
        duplicates.activated();
        publishes.resumeInterrupted();
        table.expire();
        wills.triggerAdopted();
        flush.pass(sequences -> backlogs.catchUp(peers.members()));
    }

    /** See {@link SessionSpreader#tick}. */
    public void tick(BooleanSupplier settled) {
        spreader.tick(settled);
        backlogs.tick();
        relocation.tick();
        replays.tick();
        pacing.tick();
        services.returns.tick();
        connects.tick();
        admin.tick();
        imports.tick();
        if (lease.now()) {
            table.expire();
            wills.tick();
            presence.tick(binder.connections());
        }
    }

    /** Does what the turn's events have made possible. False if there was nothing to do. */
    public boolean advance() {
        Map<Backlog, Overflow> overflowed = dispatcher.takeOverflowed();
        overflowed.forEach(this::overflow);
        boolean moved = backlogs.advance();
        moved |= retained.flush();
        return moved || !overflowed.isEmpty();
    }

    private void overflow(Backlog backlog, Overflow rule) {
        Session session = table.ownerOf(backlog);
        if (session != null && session.connection != null) {
            binder.dismiss(session.connection, DisconnectReason.QUEUE_FULL);
        }
        if (session != null && rule == Overflow.END_SESSION && !session.isLeaving()) {
            stats.add(Count.SESSIONS_OVERFLOWED, 1);
            table.end(session);
        }
    }

    private final class ShardEvents implements Backlogs.Listener {
        @Override
        public void loaded(Backlog backlog) {
            duplicates.loaded(backlog);
        }

        @Override
        public void loaded(SessionShard shard, long key, Entries.WillEntry will) {
            wills.adopt(shard, key, will);
        }

        @Override
        public boolean isInUse(Backlog backlog) {
            Session session = table.ownerOf(backlog);
            // A QoS 2 publish may have its packet id in memory only, while it waits to be journaled.
            return session == null
                    ? backlog.session().state() == Backlog.State.ARRIVING
                    : session.connection != null || services.pipeline.isPublishing(session.clientId);
        }

        @Override
        public void closing(SessionShard shard) {
            wills.closing(shard);
            duplicates.closing(shard);
            Predicate<Session> inShard = session -> session.backlog != null && session.backlog.shard() == shard;
            binder.connections().stream()
                    .filter(connection -> (connection.will != null && connection.will.shard == shard)
                            || (connection.lastEvent != null && connection.lastEvent.shard == shard)
                            || (connection.session != null && inShard.test(connection.session)))
                    .toList()
                    .forEach(connection -> binder.dismiss(connection, DisconnectReason.UNAVAILABLE));
            table.all().stream().filter(inShard).toList().forEach(table::forget);
        }
    }
}
