package io.skipcast.broker.internal.lifecycle;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.embedded.InProcessPublisher;
import io.skipcast.broker.internal.embedded.NodeAccess;
import io.skipcast.broker.internal.embedded.RetainedSearch;
import io.skipcast.broker.internal.embedded.Subscribers;
import io.skipcast.broker.internal.metrics.DropLog;
import io.skipcast.broker.internal.metrics.Metrics;
import io.skipcast.broker.internal.metrics.SysTopics;
import io.skipcast.broker.internal.mqtt.transport.MqttTransport;
import io.skipcast.broker.internal.plugins.PluginGate;
import io.skipcast.broker.internal.plugins.Plugins;
import io.skipcast.broker.internal.plugins.Sinks;
import io.skipcast.broker.internal.security.auth.AuthGate;
import io.skipcast.node.stats.Count;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A broker's parts, joined up. They are made in this order, and closed in the reverse. */
final class BrokerComponents {
    private static final Duration TICK = Duration.ofMillis(50);

    final BrokerContext context;
    final CurrentNodeGateway gateway = new CurrentNodeGateway();
    final Placements placements;
    final BoundPorts boundPorts;
    final Supervisor supervisor;
    final InProcessPublisher publisher;
    final Subscribers subscribers;
    final RetainedSearch retained;
    final Metrics metrics;
    private final Plugins plugins;
    private final PluginGate gate;
    final MqttTransport transport;

    BrokerComponents(
            BrokerContext context, @Nullable MeterRegistry registry, Consumer<String> onRefused, Resources resources) {
        Settings settings = context.settings();
        this.context = context;
        plugins = context.config().plugins();
        metrics = resources.add(new Metrics(context.name(), registry, context.stats()));
        Sinks sinks = new Sinks(plugins, context.workers(), settings.get(Keys.SINK_TIMEOUT));
        gate = new PluginGate(
                plugins,
                sinks,
                context.workers(),
                metrics.registry(),
                context.stats(),
                settings,
                context.config().allowAnonymous());
        resources.onClose(() -> plugins.stop(context.workers(), Resources.STEP_LIMIT));
        resources.onClose(() -> Deadline.after(Resources.STEP_LIMIT).await(gate.eventsFlushed()));

        AuthGate auth = new AuthGate(
                context.config().auth(),
                gate,
                PartOptions.userQuotas(settings, context.stats()),
                context.workers(),
                context.stats());
        transport = new MqttTransport(
                context.nodeLoop(), gateway, auth, context.queues(), context.stats(), PartOptions.transport(settings));
        resources.onClose("the client ports", transport::close);
        auth.start(transport::permissionsChanged);
        placements = new Placements(context.name(), metrics);
        boundPorts = BoundPorts.open(context, transport, new PlacementRoute(placements));

        supervisor = new Supervisor(context, gateway, transport, boundPorts, placements, sinks::offerWill, onRefused);
        NodeAccess nodeLoop = new NodeAccess(context.nodeLoop(), gateway, supervisor::ready, supervisor::pushingBack);
        publisher = new InProcessPublisher(
                nodeLoop, sinks, PartOptions.publishing(settings), context.stats(), context.workers());
        retained = new RetainedSearch(nodeLoop, context.workers());
        subscribers = new Subscribers(
                nodeLoop, context.queues(), context.stats(), context.workers(), settings.get(Keys.EMBEDDING_WAIT));
        resources.onClose(() -> subscribers.close(Deadline.after(Resources.STEP_LIMIT)));
        resources.onClose(() -> Deadline.after(Resources.STEP_LIMIT).await(publisher.abandon()));
        resources.onClose(() -> supervisor.close(Duration.ZERO));
    }

    /** Starts the node and the plugins, and then lets clients in. */
    void start(Function<String, PluginContext> contexts) {
        addGauges();
        supervisor.start();
        every(TICK, () -> {
            supervisor.tick();
            subscribers.tick();
            publisher.tick();
        });
        context.workers().every(DropLog.PERIOD, new DropLog(context.stats()));
        Duration sysInterval = context.settings().get(Keys.SYS_INTERVAL);
        if (!sysInterval.isZero()) {
            every(sysInterval, new SysTopics(metrics, context.board(), gateway));
        }
        if (!ValidatedConfig.clustered(context.settings())) {
            context.board().awaitReady(Duration.ofMinutes(10));
        }
        plugins.start(metrics.registry(), contexts);
        context.histories().open(plugins.histories(), PartOptions.publishing(context.settings())::allow);
        gate.open();
    }

    /** Winds down from the outside in: sources, then what they published, then clients and state. */
    void drain() {
        Deadline deadline = Deadline.after(context.settings().get(Keys.DRAIN_TIMEOUT));
        boolean member = context.board().node().view() > 0;
        context.board().showDraining();
        transport.stopAccepting();
        if (!member) {
            publisher.abandon();
        }
        // The node's own drain matters most, so what comes before it gets at most half of the time.
        Deadline halfway = Deadline.after(Duration.ofNanos(deadline.nanosLeft() / 2));
        plugins.beforeDrain(context.workers(), halfway);
        halfway.await(publisher.drain());
        supervisor.drain(deadline);
        supervisor.close(Duration.ofNanos(deadline.nanosLeft()));
    }

    /** Runs a task on the node's thread, ahead of any backlog, as the tick needs for the lease. Missed rounds are skipped. */
    private void every(Duration period, Runnable task) {
        AtomicBoolean due = new AtomicBoolean();
        context.workers().every(period, () -> {
            if (due.compareAndSet(false, true)) {
                context.nodeLoop().executeFirst(() -> {
                    due.set(false);
                    task.run();
                });
            }
        });
    }

    private void addGauges() {
        metrics.gauges(context.board(), ValidatedConfig.clustered(context.settings()));
        LimitGauges.register(context.settings(), metrics);
        metrics.gauge("connections", "Open client connections", transport::connections);
        metrics.gauge("queued.bytes", "What waits in memory for subscribers", context.queues()::usedBytes);

        metrics.gauge(
                "replays",
                "Subscriptions that are catching up from a history",
                () -> Math.max(
                        0,
                        context.stats().get(Count.REPLAYS_STARTED)
                                - context.stats().get(Count.REPLAYS_FINISHED)));
        metrics.gauge("replay.cache.bytes", "What replays have lately read", context.histories()::cachedBytes);
        metrics.gauge("publish.buffer.bytes", "Unfinished in-process publishes", publisher::bufferedBytes);
    }
}
