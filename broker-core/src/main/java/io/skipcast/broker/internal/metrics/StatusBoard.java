package io.skipcast.broker.internal.metrics;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.ClusterStatus.State;
import io.skipcast.broker.Subscription;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.node.NodeStatus;
import io.skipcast.node.admin.EventLog;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The latest status, for any thread to read or wait on. It outlives the nodes whose status it shows. */
public final class StatusBoard {
    private final String name;
    private final Executor workers;
    private final Set<Watcher> watchers = ConcurrentHashMap.newKeySet();
    private final EventLog events = new EventLog();
    private volatile NodeStatus node = withoutNode(NodeStatus.State.JOINING, "its own start");
    private volatile ClusterStatus cluster;
    private boolean draining;
    private String silent = "";

    public StatusBoard(String name, Executor workers) {
        this.name = name;
        this.workers = workers;
        this.cluster = convert(node);
    }

    public NodeStatus node() {
        return node;
    }

    public ClusterStatus cluster() {
        return cluster;
    }

    public EventLog events() {
        return events;
    }

    public synchronized void show(NodeStatus status) {
        ClusterStatus before = cluster;
        if (before.state() == State.STOPPED) {
            return;
        }
        node = status;
        cluster = convert(status);
        boolean changed = before.state() != cluster.state()
                || before.view() != cluster.view()
                || !Objects.equals(before.leader(), cluster.leader())
                || !before.brokers().equals(cluster.brokers());
        if (changed) {
            notifyAll();
            watchers.forEach(watcher -> watcher.tell(cluster));
        }
    }

    /** Between two nodes. */
    public synchronized void showJoining(String waitingFor) {
        silent = "";
        show(withoutNode(NodeStatus.State.JOINING, waitingFor));
    }

    /** The addresses of the members that are not heard, or empty. They are named for as long as the broker waits. */
    public synchronized void showSilent(String addresses) {
        if (!addresses.equals(silent)) {
            silent = addresses;
            show(node);
        }
    }

    /** From now on the broker is not ready, whatever its node says. */
    public synchronized void showDraining() {
        draining = true;
        show(node);
    }

    /** The last status. */
    public void showStopped(String reason) {
        show(withoutNode(NodeStatus.State.STOPPED, reason));
    }

    public synchronized void awaitReady(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        while (cluster.state() != State.READY) {
            if (draining || cluster.state() == State.STOPPED) {
                throw new BrokerException("broker " + name + " has stopped: " + cluster.waitingFor());
            }
            if (deadline.passed()) {
                throw new BrokerException("broker " + name + " is not ready; it waits for " + cluster.waitingFor());
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new BrokerException("interrupted while waiting for broker " + name, e);
            }
        }
    }

    public synchronized Subscription watch(Consumer<ClusterStatus> listener) {
        Watcher watcher = new Watcher(Objects.requireNonNull(listener, "listener"));
        watchers.add(watcher);
        watcher.tell(cluster);
        return watcher;
    }

    private ClusterStatus convert(NodeStatus status) {
        boolean closing = draining && status.state() != NodeStatus.State.STOPPED;
        State state = closing ? State.DRAINING : State.valueOf(status.state().name());
        List<ClusterStatus.Member> brokers = status.members().stream()
                .map(member -> {
                    State other = status.draining().contains(member.name()) ? State.DRAINING : State.READY;
                    return new ClusterStatus.Member(
                            member.name(),
                            member.mqtt(),
                            member.websocket(),
                            member.name().equals(name) ? state : other,
                            status.replicated().contains(member.name()));
                })
                .toList();
        Map<String, List<String>> graph = Collections.unmodifiableMap(new TreeMap<>(status.electionGraph()));
        int edges = graph.values().stream().mapToInt(List::size).sum() / 2;
        return new ClusterStatus(
                name,
                state,
                closing ? "it is draining" : waitingFor(status),
                status.view(),
                status.leader(),
                brokers,
                new ClusterStatus.Election(graph.size(), edges, status.electionMessagesSent(), graph),
                new ClusterStatus.Overlay(status.overlayKeys(), status.overlayLinks()));
    }

    private String waitingFor(NodeStatus status) {
        boolean waits = status.state() == NodeStatus.State.JOINING || status.state() == NodeStatus.State.PAUSED;
        return status.waitingFor() + (waits && !silent.isEmpty() ? "; it hears nothing from " + silent : "");
    }

    private static NodeStatus withoutNode(NodeStatus.State state, String waitingFor) {
        return new NodeStatus(
                state, waitingFor, 0, List.of(), Set.of(), Set.of(), null, Map.of(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    private final class Watcher implements Subscription {
        private final Consumer<ClusterStatus> listener;
        private final Serial thread = new Serial(workers);
        private final FailureLog failures = new FailureLog("A cluster listener");
        private final AtomicReference<@Nullable ClusterStatus> unheard = new AtomicReference<>();
        private final AtomicLong skipped = new AtomicLong();

        Watcher(Consumer<ClusterStatus> listener) {
            this.listener = listener;
        }

        void tell(ClusterStatus status) {
            if (unheard.getAndSet(status) == null) {
                thread.execute(this::call);
            } else {
                skipped.incrementAndGet();
            }
        }

        private void call() {
            ClusterStatus status = unheard.getAndSet(null);
            try {
                if (status != null && watchers.contains(this)) {
                    listener.accept(status);
                }
            } catch (Exception | Error e) {
                failures.add("its callback", e);
                if (FatalErrors.isOfTheJvm(e)) {
                    FatalErrors.reportAsUncaught(e);
                }
            }
        }

        @Override
        public long dropped() {
            return skipped.get();
        }

        @Override
        public void close() {
            watchers.remove(this);
        }
    }
}
