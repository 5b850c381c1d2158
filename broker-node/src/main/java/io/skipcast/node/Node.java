package io.skipcast.node;

import io.skipcast.node.admin.Admin;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.coordinator.Coordinator;
import io.skipcast.node.coordinator.Inspector;
import io.skipcast.node.coordinator.Traffic;
import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.Router;
import io.skipcast.node.routing.publish.LocalDelivery;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.session.ClientInfo;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.plan.ShardPlan;
import io.skipcast.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One incarnation of a broker: membership, storage, routing, retained messages and sessions, wired together. Use it from one thread. */
public final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final long STATUS_MILLIS = 1_000;
    private static final long MAX_RETAINED_PAGE_BYTES = 512 << 10;

    private final NodeOptions options;
    private final NodeListener listener;
    private final Member self;
    private final Clock clock;
    private final Stats stats;
    private final Frames frames;
    private final Peers peers;
    private final LeaseGate lease;
    private final Slices slices = new Slices();
    private final Storage storage;
    private final RetainedStore retained;
    private final Router router;
    private final Sessions sessions;
    private final NodeGateway gateway;
    private final Cluster cluster;
    private final Traffic traffic;
    private final Coordinator coordinator;
    private final Inspector inspector;
    private final Admin admin;
    private @Nullable Drain drain;
    private final List<Runnable> onStopped = new ArrayList<>();
    private boolean stopped;
    private Congestion congestion = Congestion.NONE;
    private NodeStatus.State reportedState = NodeStatus.State.JOINING;
    private long reportedView;
    private @Nullable Member reportedLeader;
    private long reportedAtMillis;
    private boolean hasServed;

    public Node(Member self, NodeOptions options, NodeEnvironment outside) {
        this.options = options;
        this.listener = outside.listener();
        this.self = self;
        clock = outside.clock();
        stats = outside.stats();
        frames = new Frames(outside.network(), stats);
        peers = new Peers(self.id(), frames);
        // The layers are made from the bottom up. Each reaches a higher one only through the method that it is given
        // here.
        lease = new LeaseGate(this::serving);
        storage = new Storage(
                options.storage(),
                outside.recovered(),
                outside.disk(),
                peers,
                clock,
                outside.random(),
                stats,
                new StorageEvents());
        cluster =
                new Cluster(self, options.cluster(), frames, peers, clock, outside.random(), storage, new ViewEvents());
        UserBudget users = new UserBudget(options.users(), stats);
        retained = new RetainedStore(peers, lease, storage, clock, stats, options.retained(), users);
        traffic = new Traffic(clock, stats, listener);
        router = new Router(
                frames,
                peers,
                lease,
                slices,
                storage,
                clock,
                outside.random(),
                stats,
                options.routing(),
                this::deliver,
                retained::retain,
                traffic);

        sessions = new Sessions(
                peers,
                lease,
                storage,
                clock,
                stats,
                options.sessions(),
                users,
                outside.rights(),
                retained,
                slices,
                router,
                newBacklogs(outside),
                newRetainedReads(outside),
                outside.queues(),
                outside.histories(),
                outside.optionsFormat(),
                listener.presence(),
                listener::willPublished);
        storage.fillShardsWith(shard ->
                shard.identity().slot() == Manifest.Identity.SESSIONS ? sessions.open(shard) : retained.open(shard));
        coordinator = new Coordinator(
                self, peers, clock, stats, cluster, router, sessions.relocation(), options.placement(), listener);
        inspector = new Inspector(self, peers, clock, stats, cluster, router, sessions, coordinator, traffic);
        admin = new Admin(self, peers, lease, clock, cluster, storage, sessions, retained, router, listener);
        gateway = new NodeGateway(peers, lease, router.pipeline(), retained, sessions, coordinator, this::refusal);
    }

    public Coordinator coordinator() {
        return coordinator;
    }

    public Inspector inspector() {
        return inspector;
    }

    public Admin admin() {
        return admin;
    }

    public Gateway gateway() {
        return gateway;
    }

    /** Hazelcast's member list, this broker included. */
    public void membersChanged(List<Member> oldestFirst) {
        run(() -> cluster.membersChanged(oldestFirst));
    }

    /** What must happen before this broker helps to found a cluster, or empty. Call it before the list that it is about. */
    public void foundingWaitsFor(String obstacle) {
        cluster.foundingWaitsFor(obstacle);
    }

    public void receive(long from, Lane lane, byte[] frame) {
        run(() -> {
            try {
                frames.receive(from, lane, frame);
            } catch (MalformedException e) {
                LOG.error("Dropped the rest of a frame from broker {}: {}", Long.toHexString(from), e.getMessage());
            }
        });
    }

    /**
     * Runs an event that changes the node, such as the disk's answer. If it throws, the state is half changed: none of
     * that is stored, and the broker starts again from its disk, as after a crash.
     */
    public void run(Runnable event) {
        try {
            if (!stopped) {
                event.run();
            }
        } catch (RuntimeException | Error e) {
            try {
                stop();
            } finally {
                listener.evicted("it failed with " + e);
            }
            throw e;
        }
    }

    /** Call every 50 ms or so. */
    public void tick() {
        run(cluster::tick);
        run(this::tickTheRest);
    }

    /** Call after each batch of events. All that they cause is sent and written here, in batches. */
    public void endTurn() {
        run(this::finishTurn);
    }

    /** Hands over everything and stops. {@code done} also runs if the node is stopped first. */
    public void drain(Runnable done) {
        if (stopped) {
            done.run();
            return;
        }
        onStopped.add(done);
        if (drain == null) {
            drain = new Drain(
                    peers,
                    clock,
                    storage,
                    cluster,
                    router,
                    sessions,
                    coordinator,
                    options.sessions().drainPerSecond(),
                    this::stop);
        }
    }

    /** Stops at once. Nothing more is written, so the wills of the clients that it dismisses go to the next owner of their shard. */
    public void stop() {
        if (stopped) {
            return;
        }
        stopped = true;

        router.stop();
        sessions.dismiss(
                Integer.MAX_VALUE, drain == null ? DisconnectReason.UNAVAILABLE : DisconnectReason.SHUTTING_DOWN);
        gateway.stop();
        storage.stop();
        reportCongestion();
        reportStatus();
        onStopped.forEach(Runnable::run);
    }

    public NodeStatus status() {
        View view = cluster.view();
        List<Member> members = view == null ? List.of() : view.members();
        Member leader = cluster.election().leader();
        return new NodeStatus(
                state(),
                storage.waitingFor().isEmpty() ? cluster.waitingFor() : storage.waitingFor(),
                peers.viewNumber(),
                members,
                names(members, cluster::draining),
                names(members, cluster::replicated),
                leader == null ? null : leader.name(),
                cluster.election().graph(),
                (int) cluster.election().messagesSent(),
                router.keyCount(),
                (int) router.remoteLinkCount(),
                sessions.sessionCount(),
                sessions.subscriptionCount(),
                retained.size(),
                storage.usedBytes(),
                storage.capacityBytes(),
                view == null ? 0 : view.clusterId(),
                storage.retainedGeneration());
    }

    public List<ClientInfo> clients(String afterClientId, int limit) {
        return sessions.list(afterClientId, limit);
    }

    /** Every message that a node sends, with its answer, by tag. */
    SortedMap<Integer, List<Class<? extends Record>>> protocol() {
        return peers.protocol();
    }

    private RetainedReads newRetainedReads(NodeEnvironment outside) {
        long pageBytes = Math.min(MAX_RETAINED_PAGE_BYTES, outside.queues().clientBytes() / 4);
        return new RetainedReads(peers, lease, slices, retained, router.flush(), pageBytes);
    }

    private Backlogs newBacklogs(NodeEnvironment outside) {
        return new Backlogs(
                self.name(),
                peers,
                lease,
                slices,
                storage,
                router.pipeline(),
                clock,
                outside.random(),
                outside.queues(),
                outside.rights(),
                outside.optionsFormat(),
                stats);
    }

    private void tickTheRest() {
        if (cluster.unavailable()) {
            sessions.dismiss(Integer.MAX_VALUE, DisconnectReason.UNAVAILABLE);
        }
        long now = clock.millis();
        frames.tick(now);
        storage.tick();
        cluster.setReplicated(storage.replicated());
        router.tick();
        sessions.tick(cluster::settled);
        if (serving()) {
            retained.tick();
        }
        coordinator.tick();
        traffic.tick();
        inspector.tick();
        admin.tick();
    }

    private void finishTurn() {
        if (drain != null) {
            drain.advance();
        }
        boolean moved = true;
        while (moved && !stopped) {
            moved = peers.deliverLocal();
            moved |= lease.release();
            moved |= router.advance();
            moved |= slices.advance();
            moved |= sessions.advance();
            if (!moved) {
                router.endTurn();
                moved = storage.endTurn();
                moved |= peers.deliverLocal();
            }
        }
        if (!stopped) {
            frames.flush();
            if (slices.endTurn()) {
                listener.turnWanted();
            }
            reportCongestion();
            reportStatus();
        }
    }

    private Optional<DisconnectReason> refusal() {
        if (drain != null) {
            return Optional.of(DisconnectReason.SHUTTING_DOWN);
        }
        return stopped || cluster.unavailable() ? Optional.of(DisconnectReason.UNAVAILABLE) : Optional.empty();
    }

    private static Set<String> names(List<Member> members, LongPredicate test) {
        return members.stream()
                .filter(member -> test.test(member.id()))
                .map(Member::name)
                .collect(Collectors.toSet());
    }

    private void refuse(String reason) {
        stop();
        listener.refused(reason);
    }

    private boolean serving() {
        return !stopped && cluster.serving();
    }

    private LocalDelivery.Receipt deliver(RoutedMessage routed, @Nullable List<Filter> groups) {
        return sessions.localDelivery().deliver(routed, groups);
    }

    private NodeStatus.State state() {
        if (stopped) {
            return NodeStatus.State.STOPPED;
        } else if (drain != null) {
            return NodeStatus.State.DRAINING;
        } else if (serving()) {
            return NodeStatus.State.READY;
        }
        return hasServed ? NodeStatus.State.PAUSED : NodeStatus.State.JOINING;
    }

    private void reportStatus() {
        NodeStatus.State state = state();
        long now = clock.millis();
        if (state != reportedState
                || peers.viewNumber() != reportedView
                || !Objects.equals(cluster.election().leader(), reportedLeader)
                || now - reportedAtMillis >= STATUS_MILLIS) {
            hasServed |= state == NodeStatus.State.READY;
            reportedState = state;
            reportedView = peers.viewNumber();
            reportedLeader = cluster.election().leader();
            reportedAtMillis = now;
            listener.statusChanged(status());
        }
    }

    private void reportCongestion() {
        long waitingBytes = router.pipeline().bytes() + sessions.waitingBytes();
        Congestion next = stopped
                ? Congestion.NONE
                : congestion.next(waitingBytes, options.routing().windowBytes());
        if (next != congestion) {
            congestion = next;
            listener.congested(next);
        }
    }

    private final class StorageEvents implements Storage.Listener {
        @Override
        public boolean draining(long memberId) {
            return cluster.draining(memberId);
        }

        @Override
        public void requestView() {
            cluster.requestView();
        }

        /** What had only one copy may still be saved from it, so a broker on its own does not go on without it. */
        @Override
        public boolean mayLose(ShardPlan plan) {
            if (peers.members().size() == 1
                    && plan.lost().stream().anyMatch(row -> row.holders().equals(List.of(self.name())))) {
                refuse(
                        "The data directory is damaged, and no other broker has a copy. Restore it from a backup, or run 'skipcast salvage' to save all that can still be read.");
                return false;
            }
            stats.add(Count.STATE_LOSSES, 1);
            admin.reports().lost(plan.lost());
            return true;
        }

        @Override
        public void failed(String reason) {
            refuse(reason);
        }
    }

    private final class ViewEvents implements Cluster.Listener {
        @Override
        public void installed(View view) {
            stats.add(Count.VIEW_CHANGES, 1);
            router.installed(view);
            coordinator.installed();
            admin.installed(view);
        }

        @Override
        public void adopt(View view, Runnable done) {
            storage.adopt(
                    view,
                    () -> sessions.resolveDuplicates(() -> retained.sortStrays(() -> storage.whenAllStored(done))));
        }

        @Override
        public void activated(View view) {
            router.activated();
            sessions.activated();
            storage.activated();
        }

        @Override
        public void evicted(String reason) {
            boolean leavingAnyway = drain != null;
            stop();
            if (!leavingAnyway) {
                admin.evicted(reason);
                listener.evicted(reason);
            }
        }

        @Override
        public void refused(String reason) {
            refuse(reason);
        }
    }
}
