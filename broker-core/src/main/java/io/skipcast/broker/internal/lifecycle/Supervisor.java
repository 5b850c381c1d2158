package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.io.hazelcast.JoiningMember;
import io.skipcast.broker.internal.mqtt.transport.MqttTransport;
import io.skipcast.node.Node;
import io.skipcast.node.NodeListener;
import io.skipcast.node.NodeStatus;
import io.skipcast.node.admin.EventLog;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.coordinator.PlacementLookup;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PresenceFormat;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives the node, and replaces its incarnation whenever it is evicted. */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    /** How long a start waits for Hazelcast's join. One that takes longer goes on in the background. */
    private static final Duration JOIN_WAIT = Duration.ofSeconds(3);

    private static final Duration JOIN_CHECK = Duration.ofMillis(250);

    private final BrokerContext context;
    private final CurrentNodeGateway gateway;
    private final MqttTransport transport;
    private final BoundPorts boundPorts;
    private final Placements placements;
    private final BiConsumer<String, InternalMessage> onWill;
    private final Consumer<String> onRefused;
    private volatile boolean closing;
    private volatile Map<Port, Integer> ports = Map.of();

    /** Guarded by {@code this}, which is held while an incarnation opens or closes, and never by the node's thread. */
    private @Nullable Incarnation opened;

    // The rest belongs to the node's thread.
    private @Nullable Incarnation running;
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private boolean full;
    private boolean backedUp;
    private int lastViewSize;

    Supervisor(
            BrokerContext context,
            CurrentNodeGateway gateway,
            MqttTransport transport,
            BoundPorts boundPorts,
            Placements placements,
            BiConsumer<String, InternalMessage> onWill,
            Consumer<String> onRefused) {
        this.placements = placements;
        this.context = context;
        this.gateway = gateway;
        this.transport = transport;
        this.boundPorts = boundPorts;
        this.onWill = onWill;
        this.onRefused = onRefused;
    }

    synchronized void start() {
        context.nodeLoop().onTurnEnd(() -> {
            if (gateway.node != null) {
                gateway.node.endTurn();
            }
        });
        transport.onBackedUp(this::backedUp);
        transport.onFanOut((topic, subscribers, nanos) -> {
            if (gateway.node != null) {
                gateway.node.coordinator().fanOutMeasured(topic, subscribers, nanos);
            }
        });
        open();
    }

    Map<Port, Integer> ports() {
        return ports;
    }

    /** On the node's thread. Unlike the broker's readiness, this holds until the node itself starts to drain. */
    boolean ready() {
        return running != null && context.board().node().state() == NodeStatus.State.READY;
    }

    /** On the node's thread. */
    boolean pushingBack() {
        return full || backedUp;
    }

    /** On the node's thread. */
    void tick() {
        if (gateway.node != null) {
            gateway.node.tick();
        }
    }

    /** Has the node hand over its clients and state, and starts no new incarnation. */
    void drain(Deadline deadline) {
        closing = true;
        context.nodeLoop().execute(() -> {
            if (gateway.node == null) {
                drained.complete(null);
            } else {
                gateway.node.drain(() -> drained.complete(null));
            }
        });
        if (!deadline.await(drained)) {
            LOG.warn(
                    "Broker {} did not drain within drain.timeout, so the others will adopt what it still holds",
                    context.name());
        }
    }

    /** Stops the node ahead of all that waits for it, and starts no new incarnation. It does not wait. */
    void abort() {
        closing = true;
        context.nodeLoop().executeFirst(this::stopNode);
    }

    /** Stops the node, if it has not drained, and releases its incarnation. */
    synchronized void close(Duration leaveLimit) {
        closing = true;
        Deadline.after(Resources.STEP_LIMIT).await(CompletableFuture.runAsync(this::stopNode, context.nodeLoop()));
        if (opened != null) {
            opened.close(leaveLimit);
            opened = null;
        }
    }

    private void open() {
        Incarnation incarnation = new Incarnation(context, boundPorts, ports);
        opened = incarnation;
        ports = incarnation.ports();
        String waitsFor = incarnation.awaitJoin(JOIN_WAIT);
        if (waitsFor.isEmpty()) {
            startNode(incarnation);
        } else {
            LOG.info("Broker {} has yet to join: it waits for {}", context.name(), waitsFor);
            context.board().showJoining(waitsFor);
            context.workers().execute(() -> finishJoin(incarnation));
        }
    }

    private void finishJoin(Incarnation incarnation) {
        try {
            while (!closing) {
                String waitsFor = incarnation.awaitJoin(JOIN_CHECK);
                if (waitsFor.isEmpty()) {
                    startNode(incarnation);
                    return;
                }
                context.board().showJoining(waitsFor);
            }
        } catch (RuntimeException e) {
            if (e.getCause() instanceof JoiningMember.OlderReleaseException) {
                onRefused.accept(String.valueOf(e.getMessage()));
            } else {
                rejoinLater(e);
            }
        }
    }

    private synchronized void startNode(Incarnation incarnation) {
        if (!closing) {
            Deadline.after(Duration.ofMinutes(10))
                    .get(context.onNodeLoop(() -> begin(incarnation)), "cannot start broker " + context.name());
        }
    }

    private Node begin(Incarnation incarnation) {
        Node node = incarnation.begin(lastViewSize, new Events(incarnation));
        running = incarnation;
        gateway.node = node;
        incarnation.pausePayloads(backedUp);
        show(node.status());
        return node;
    }

    private void stopNode() {
        Node node = gateway.node;
        if (node != null) {
            node.stop();
            node.endTurn();
        }
        detach();
    }

    private void detach() {
        if (running != null) {
            running.end();
        }
        running = null;
        gateway.node = null;
        placements.clear();
        congested(Congestion.NONE);
        if (closing) {
            drained.complete(null);
        }
    }

    private synchronized void rejoin() {
        if (opened != null) {
            opened.close(Duration.ZERO);
            opened = null;
        }
        try {
            if (!closing && !context.fatal().happened()) {
                open();
            }
        } catch (RuntimeException e) {
            rejoinLater(e);
        }
    }

    private void rejoinLater(RuntimeException e) {
        if (!closing) {
            LOG.warn("Broker {} cannot rejoin yet: {}", context.name(), e.getMessage());
            context.board().showJoining("a way to rejoin: " + e.getMessage());
            context.workers().after(RETRY, () -> context.workers().execute(this::rejoin));
        }
    }

    private void show(NodeStatus status) {
        if (!status.members().isEmpty()) {
            lastViewSize = status.members().size();
        }
        // A node that has stopped is about to be replaced or closed, and the board hears of that instead.
        if (status.state() != NodeStatus.State.STOPPED) {
            context.board().show(status);
        }
    }

    private void congested(Congestion now) {
        full = now == Congestion.FULL;
        transport.congested(now);
    }

    private void backedUp(boolean now) {
        backedUp = now;
        if (running != null) {
            running.pausePayloads(now);
        }
    }

    /** What one incarnation's node says. Once that incarnation is over, it is not heard. */
    private final class Events implements NodeListener {
        private final Incarnation incarnation;

        Events(Incarnation incarnation) {
            this.incarnation = incarnation;
        }

        @Override
        public void statusChanged(NodeStatus status) {
            if (running == incarnation) {
                show(status);
            }
        }

        @Override
        public void lookupChanged(PlacementLookup lookup) {
            if (running == incarnation) {
                placements.lookupChanged(lookup);
            }
        }

        @Override
        public void publishAcknowledged(long nanos) {
            placements.publishAcknowledged(nanos);
        }

        @Override
        public void congested(Congestion now) {
            if (running == incarnation) {
                Supervisor.this.congested(now);
            }
        }

        @Override
        public void turnWanted() {
            incarnation.execute(() -> {});
        }

        @Override
        public String version() {
            return Objects.requireNonNullElse(Supervisor.class.getPackage().getImplementationVersion(), "unknown");
        }

        @Override
        public EventLog events() {
            return context.board().events();
        }

        @Override
        public Optional<TracePage> follow(String clientId, long from) {
            return transport.follow(clientId, from);
        }

        @Override
        public PresenceFormat presence() {
            return new JsonPresence(context.name(), context.config().plugins().wantPresence());
        }

        @Override
        public void willPublished(String clientId, InternalMessage will) {
            onWill.accept(clientId, will);
        }

        @Override
        public void evicted(String reason) {
            if (running == incarnation) {
                LOG.warn("Broker {} rejoins as a newcomer: {}", context.name(), reason);
                detach();
                context.board().showJoining("a new view, after leaving the last: " + reason);
                // As a task, by when an Error that has ended the node has been reported too.
                context.nodeLoop().execute(() -> context.workers().execute(Supervisor.this::rejoin));
            }
        }

        @Override
        public void refused(String reason) {
            context.board().showStopped(reason);
            onRefused.accept(reason);
        }
    }
}
