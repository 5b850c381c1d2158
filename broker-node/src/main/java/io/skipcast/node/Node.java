package io.skipcast.node;

import io.skipcast.node.codec.MalformedException;
import io.skipcast.node.coordinator.Coordinator;
import io.skipcast.node.coordinator.Inspector;
import io.skipcast.node.coordinator.Traffic;
import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.membership.View;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.LocalDelivery;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.Client;
import io.skipcast.node.session.ClientHandle;
import io.skipcast.node.session.ClientInfo;
import io.skipcast.node.session.Gateway;
import io.skipcast.node.session.MovableClient;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.storage.Journal;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One life of a broker: the cluster, routing, retained messages and sessions, wired together. Use it from one thread. */
public final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final long STATUS_MILLIS = 1_000;

    private final NodeOptions options;
    private final NodeListener listener;
    private final Parts parts;
    private final RetainedStore retained;
    private final Router router;
    private final Sessions sessions;
    private final Inheritance inheritance;
    private final Cluster cluster;
    private final Traffic traffic;
    private final Coordinator coordinator;
    private final Inspector inspector;
    private @Nullable Drain drain;
    private final List<Runnable> onStopped = new ArrayList<>();
    private boolean stopped;
    private boolean congested;
    private NodeStatus.State reportedState = NodeStatus.State.JOINING;
    private long reportedView;
    private @Nullable Member reportedLeader;
    private long reportedAtMillis;
    private boolean hasServed;

    public Node(Member self, NodeOptions options, NodeEnvironment outside) {
        this.options = options;
        this.listener = outside.listener();
        Frames frames = new Frames(outside.network(), outside.stats());
        TypedJournal ledger = new TypedJournal(outside.journal());
        parts = new Parts(
                frames,
                new Peers(self.id(), frames),
                new LeaseGate(this::serving, ledger),
                ledger,
                outside.clock(),
                outside.random(),
                outside.stats());
        retained = new RetainedStore(parts, options.retainedBytes());
        traffic = new Traffic(parts, listener);
        router = new Router(parts, options.routing(), this::deliver, retained::retain, traffic);
        sessions = new Sessions(
                parts,
                options.sessions(),
                router,
                retained,
                outside.queues(),
                outside.audiences(),
                listener::willPublished);
        inheritance = new Inheritance(parts, outside.replicas(), sessions, retained, options);
        cluster = new Cluster(self, inheritance.past(), options.cluster(), parts, new ViewEvents());
        coordinator = new Coordinator(self, parts, cluster, sessions.relocation(), options.placement(), listener);
        inspector = new Inspector(self, parts, cluster, router, sessions, coordinator, traffic);
    }

    public Coordinator coordinator() {
        return coordinator;
    }

    public Inspector inspector() {
        return inspector;
    }

    public Gateway gateway() {
        return new Gateway() {
            @Override
            public ClientHandle connect(Client client, ConnectRequest login) {
                DisconnectReason refusal = drain != null
                        ? DisconnectReason.SHUTTING_DOWN
                        : stopped || cluster.unavailable() ? DisconnectReason.UNAVAILABLE : null;
                if (refusal == null && client instanceof MovableClient movable) {
                    String address = coordinator.referral(login);
                    if (!address.isEmpty()) {
                        return sessions.refer(movable, login, address);
                    }
                }
                return sessions.connect(client, login, refusal);
            }

            @Override
            public void publish(InternalMessage message, Consumer<PublishOutcome> done) {
                router.pipeline().publish(message, "", done);
            }
        };
    }

    /** Hazelcast's member list, this broker included. */
    public void membersChanged(List<Member> oldestFirst) {
        run(() -> cluster.membersChanged(oldestFirst));
    }

    public void receive(long from, Lane lane, byte[] frame) {
        run(() -> {
            try {
                parts.frames().receive(from, lane, frame);
            } catch (MalformedException e) {
                LOG.error("Dropped the rest of a frame from broker {}: {}", Long.toHexString(from), e.getMessage());
            }
        });
    }

    /**
     * Runs an event that changes the node, such as a volume's answer. If it throws, the state is half changed: none of
     * that is stored, and the broker starts again from its journal, as after a crash.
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

    /** Call after each batch of events. All that they cause is sent and journaled here, in batches. */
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
                    parts,
                    cluster,
                    router,
                    sessions,
                    coordinator,
                    options.sessions().drainPerSecond(),
                    this::stop);
        }
    }

    /** Stops at once. Nothing more is journaled, so the wills of the clients that it dismisses go to its heir. */
    public void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        parts.ledger().seal();
        router.stop();
        sessions.dismiss(
                Integer.MAX_VALUE, drain == null ? DisconnectReason.UNAVAILABLE : DisconnectReason.SHUTTING_DOWN);
        sessions.releaseQueues();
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
                cluster.waitingFor(),
                parts.peers().viewNumber(),
                members,
                members.stream()
                        .filter(member -> cluster.draining(member.id()))
                        .map(Member::name)
                        .collect(Collectors.toSet()),
                leader == null ? null : leader.name(),
                cluster.election().graph(),
                (int) cluster.election().messagesSent(),
                router.keyCount(),
                (int) router.remoteLinkCount(),
                sessions.sessionCount(),
                sessions.subscriptionCount(),
                retained.size());
    }

    public List<ClientInfo> clients(String afterClientId, int limit) {
        return sessions.list(afterClientId, limit);
    }

    public List<ClientInfo> backlogs(int limit) {
        return sessions.backlogs(limit);
    }

    /** False if the client is not connected here. */
    public boolean disconnect(String clientId) {
        return sessions.disconnect(clientId);
    }

    /** Every message that a node sends, with its answer, by tag. */
    SortedMap<Integer, List<Class<? extends Record>>> protocol() {
        return parts.peers().protocol();
    }

    private void tickTheRest() {
        if (cluster.unavailable()) {
            sessions.dismiss(Integer.MAX_VALUE, DisconnectReason.UNAVAILABLE);
        }
        long now = parts.clock().millis();
        parts.frames().tick(now);
        parts.ledger().tick(now);
        inheritance.tick();
        router.tick();
        sessions.tick();
        retained.tick();
        coordinator.tick();
        traffic.tick();
        inspector.tick();
    }

    private void finishTurn() {
        if (drain != null) {
            drain.advance();
        }
        boolean moved = true;
        while (moved && !stopped) {
            moved = parts.peers().deliverLocal();
            moved |= parts.serving().release();
            moved |= router.advance();
            moved |= sessions.advance();
            if (!moved) {
                router.endTurn();
                sessions.endTurn();
                moved = parts.peers().deliverLocal();
            }
        }
        if (!stopped) {
            parts.frames().flush();
            parts.ledger().journal().endTurn();
            reportCongestion();
            reportStatus();
        }
    }

    private boolean serving() {
        return !stopped && cluster.serving();
    }

    private LocalDelivery.Receipt deliver(RoutedMessage parcel, @Nullable List<Filter> groups) {
        return sessions.recipient().deliver(parcel, groups);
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
        long now = parts.clock().millis();
        if (state != reportedState
                || parts.peers().viewNumber() != reportedView
                || !Objects.equals(cluster.election().leader(), reportedLeader)
                || now - reportedAtMillis >= STATUS_MILLIS) {
            hasServed |= state == NodeStatus.State.READY;
            reportedState = state;
            reportedView = parts.peers().viewNumber();
            reportedLeader = cluster.election().leader();
            reportedAtMillis = now;
            listener.statusChanged(status());
        }
    }

    private void reportCongestion() {
        Journal journal = parts.ledger().journal();
        // What a failing journal holds back does not count: the broker refuses to add to it instead.
        long waitingBytes =
                router.pipeline().bytes() + sessions.waitingBytes() + (journal.hasRoom() ? journal.pendingBytes() : 0);
        long limitBytes = congested
                ? options.routing().windowBytes() / 2
                : options.routing().windowBytes();
        boolean next = !stopped && waitingBytes > limitBytes;
        if (next != congested) {
            congested = next;
            listener.congested(next);
        }
    }

    private final class ViewEvents implements Cluster.Listener {
        @Override
        public void installed(View view) {
            parts.stats().add(Count.VIEW_CHANGES, 1);
            router.installed(view);
            sessions.installed();
            inheritance.installed(view);
            coordinator.installed();
        }

        @Override
        public void adopt(View view, Consumer<List<Long>> done) {
            inheritance.adopt(view, done);
        }

        @Override
        public void adopted(View view, List<Long> whole) {
            inheritance.reportLosses(view, whole);
        }

        @Override
        public void activated(View view) {
            router.activated();
            sessions.activated();
            inheritance.activated(view);
        }

        @Override
        public void evicted(String reason) {
            boolean leavingAnyway = drain != null;
            stop();
            if (!leavingAnyway) {
                listener.evicted(reason);
            }
        }

        @Override
        public void refused(String reason) {
            stop();
            listener.refused(reason);
        }
    }

    /** What must happen before this broker helps to found a cluster, or empty. Call it before the list that it is about. */
    public void foundingWaitsFor(String obstacle) {
        cluster.foundingWaitsFor(obstacle);
    }
}
