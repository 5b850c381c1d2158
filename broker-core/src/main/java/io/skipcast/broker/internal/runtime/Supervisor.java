package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.thread.Deadline;
import io.skipcast.broker.internal.transport.MqttTransport;
import io.skipcast.node.Node;
import io.skipcast.node.NodeListener;
import io.skipcast.node.NodeStatus;
import io.skipcast.node.coordinator.Directory;
import io.skipcast.node.model.InternalMessage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives the node, and replaces its life whenever it is evicted. */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final Site site;
    private final Switchboard switchboard;
    private final MqttTransport transport;
    private final Listeners listeners;
    private final Placements placements;
    private final BiConsumer<String, InternalMessage> onWill;
    private final Consumer<String> onRefused;
    private volatile boolean closing;
    private volatile Map<Port, Integer> ports = Map.of();
    private volatile long storedBytes;

    /** Guarded by {@code this}, which is held while a life opens or closes, and never by the core thread. */
    private @Nullable Life opened;

    // The rest belongs to the core thread.
    private @Nullable Life running;
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private boolean congested;
    private boolean backedUp;
    private int lastViewSize;

    Supervisor(
            Site site,
            Switchboard switchboard,
            MqttTransport transport,
            Listeners listeners,
            Placements placements,
            BiConsumer<String, InternalMessage> onWill,
            Consumer<String> onRefused) {
        this.placements = placements;
        this.site = site;
        this.switchboard = switchboard;
        this.transport = transport;
        this.listeners = listeners;
        this.onWill = onWill;
        this.onRefused = onRefused;
    }

    synchronized void start() {
        site.core().onTurnEnd(() -> {
            if (switchboard.node != null) {
                switchboard.node.endTurn();
            }
        });
        transport.onBackedUp(this::backedUp);
        transport.onFanOut((topic, deliveries, nanos) -> {
            if (switchboard.node != null) {
                switchboard.node.coordinator().fanOutMeasured(topic, deliveries, nanos);
            }
        });
        open();
    }

    Map<Port, Integer> ports() {
        return ports;
    }

    long storedBytes() {
        return storedBytes;
    }

    /** On the core thread. Unlike the broker's readiness, this holds until the node itself starts to drain. */
    boolean ready() {
        return running != null && site.board().node().state() == NodeStatus.State.READY;
    }

    /** On the core thread. */
    boolean pushingBack() {
        return congested || backedUp;
    }

    /** On the core thread. */
    void tick() {
        if (switchboard.node != null) {
            switchboard.node.tick();
        }
        if (running != null) {
            storedBytes = running.storedBytes();
        }
    }

    /** Has the node hand over its clients and state, and starts no new life. */
    void drain(Deadline deadline) {
        closing = true;
        site.core().execute(() -> {
            if (switchboard.node == null) {
                drained.complete(null);
            } else {
                switchboard.node.drain(() -> drained.complete(null));
            }
        });
        if (!deadline.await(drained)) {
            LOG.warn(
                    "Broker {} did not drain within drain.timeout, so the others will adopt what it still holds",
                    site.name());
        }
    }

    /** Stops the node, if it has not drained, and releases its life. */
    synchronized void close(Duration leaveLimit) {
        closing = true;
        Deadline.after(Resources.STEP_LIMIT).await(CompletableFuture.runAsync(this::stopNode, site.core()));
        if (opened != null) {
            opened.close(leaveLimit);
            opened = null;
        }
    }

    private void open() {
        Life life = new Life(site, listeners, ports);
        opened = life;
        ports = life.ports();
        Deadline.after(Duration.ofMinutes(10))
                .get(CompletableFuture.runAsync(() -> begin(life), site.core()), "cannot start broker " + site.name());
    }

    private void begin(Life life) {
        Node node = life.begin(Options.node(site.blueprint(), lastViewSize), transport.audiences(), new Events(life));
        running = life;
        switchboard.node = node;
        life.pausePayloads(backedUp);
        show(node.status());
    }

    private void stopNode() {
        Node node = switchboard.node;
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
        switchboard.node = null;
        placements.clear();
        congested(false);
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
            if (!closing) {
                open();
            }
        } catch (RuntimeException e) {
            LOG.warn("Broker {} cannot rejoin yet: {}", site.name(), e.getMessage());
            site.board().showJoining("a way to rejoin: " + e.getMessage());
            site.workers().after(RETRY, () -> site.workers().execute(this::rejoin));
        }
    }

    private void show(NodeStatus status) {
        if (!status.members().isEmpty()) {
            lastViewSize = status.members().size();
        }
        // A node that has stopped is about to be replaced or closed, and the board hears of that instead.
        if (status.state() != NodeStatus.State.STOPPED) {
            site.board().show(status);
        }
    }

    private void congested(boolean now) {
        congested = now;
        transport.congested(now);
    }

    private void backedUp(boolean now) {
        backedUp = now;
        if (running != null) {
            running.pausePayloads(now);
        }
    }

    /** What one life's node says. Once that life is over, it is not heard. */
    private final class Events implements NodeListener {
        private final Life life;

        Events(Life life) {
            this.life = life;
        }

        @Override
        public void statusChanged(NodeStatus status) {
            if (running == life) {
                show(status);
            }
        }

        @Override
        public void directoryChanged(Directory directory) {
            if (running == life) {
                placements.directoryChanged(directory);
            }
        }

        @Override
        public void publishAcknowledged(long nanos) {
            placements.publishAcknowledged(nanos);
        }

        @Override
        public void congested(boolean now) {
            if (running == life) {
                Supervisor.this.congested(now);
            }
        }

        @Override
        public void willPublished(String clientId, InternalMessage will) {
            onWill.accept(clientId, will);
        }

        @Override
        public void evicted(String reason) {
            if (running == life) {
                LOG.warn("Broker {} rejoins as a newcomer: {}", site.name(), reason);
                detach();
                site.board().showJoining("a new view, after leaving the last: " + reason);
                site.workers().execute(Supervisor.this::rejoin);
            }
        }

        @Override
        public void refused(String reason) {
            onRefused.accept(reason);
        }
    }
}
