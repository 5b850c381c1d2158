package io.skipcast.broker.internal.runtime;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.internal.auth.AuthGate;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.embedded.Core;
import io.skipcast.broker.internal.embedded.Publisher;
import io.skipcast.broker.internal.embedded.Subscribers;
import io.skipcast.broker.internal.monitor.Metrics;
import io.skipcast.broker.internal.monitor.SysTopics;
import io.skipcast.broker.internal.plugins.PluginGate;
import io.skipcast.broker.internal.plugins.Plugins;
import io.skipcast.broker.internal.plugins.Sinks;
import io.skipcast.broker.internal.thread.Deadline;
import io.skipcast.broker.internal.transport.MqttTransport;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A broker's parts, joined up. They are made in this order, and closed in the reverse. */
final class Assembly {
    private static final Duration TICK = Duration.ofMillis(50);

    final Site site;
    final Switchboard switchboard = new Switchboard();
    final Placements placements;
    final Listeners listeners;
    final Supervisor supervisor;
    final Publisher publisher;
    final Subscribers subscribers;
    final Metrics metrics;
    private final Plugins plugins;
    private final PluginGate gate;
    final MqttTransport transport;

    Assembly(Site site, @Nullable MeterRegistry registry, Consumer<String> onRefused, Resources resources) {
        Settings settings = site.settings();
        this.site = site;
        plugins = site.blueprint().plugins();
        metrics = resources.add(new Metrics(site.name(), registry, site.stats()));
        Sinks sinks = new Sinks(plugins, site.workers(), settings.get(Keys.SINK_TIMEOUT));
        gate = new PluginGate(
                plugins,
                sinks,
                site.workers(),
                metrics.registry(),
                settings.get(Keys.PLUGIN_TIMEOUT),
                site.blueprint().allowAnonymous());
        resources.onClose(() -> plugins.stop(site.workers(), Resources.STEP_LIMIT));
        resources.onClose(() -> Deadline.after(Resources.STEP_LIMIT).await(gate.eventsFlushed()));

        AuthGate auth = new AuthGate(site.blueprint().auth(), gate, site.workers(), site.stats());
        transport = new MqttTransport(
                site.core(), switchboard, auth, site.queues(), site.stats(), Options.transport(settings));
        resources.onClose("the client ports", transport::close);
        auth.start(transport::permissionsChanged);
        placements = new Placements(site.name(), metrics);
        listeners = Listeners.open(site, transport, new PlacementRoute(placements));

        supervisor = new Supervisor(site, switchboard, transport, listeners, placements, sinks::offerWill, onRefused);
        Core core = new Core(site.core(), switchboard, supervisor::ready, supervisor::pushingBack);
        publisher = new Publisher(core, sinks, Options.publishing(settings), site.stats(), site.workers());
        subscribers =
                new Subscribers(core, site.queues(), site.stats(), site.workers(), settings.get(Keys.EMBEDDING_WAIT));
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
        Duration sysInterval = site.settings().get(Keys.SYS_INTERVAL);
        if (!sysInterval.isZero()) {
            every(sysInterval, new SysTopics(metrics, site.board(), switchboard));
        }
        if (!Blueprint.clustered(site.settings())) {
            site.board().awaitReady(Duration.ofMinutes(10));
        }
        plugins.start(metrics.registry(), contexts);
        gate.open();
    }

    /** Winds down from the outside in: sources, then what they published, then clients and state. */
    void drain() {
        Deadline deadline = Deadline.after(site.settings().get(Keys.DRAIN_TIMEOUT));
        boolean member = site.board().node().view() > 0;
        site.board().showDraining();
        transport.stopAccepting();
        if (!member) {
            publisher.abandon();
        }
        // The node's own drain matters most, so what comes before it gets at most half of the time.
        Deadline halfway = Deadline.after(Duration.ofNanos(deadline.nanosLeft() / 2));
        plugins.beforeDrain(site.workers(), halfway);
        halfway.await(publisher.drain());
        supervisor.drain(deadline);
        supervisor.close(Duration.ofNanos(deadline.nanosLeft()));
    }

    /** Runs a task on the core thread, ahead of any backlog, as the tick needs for the lease. Missed rounds are skipped. */
    private void every(Duration period, Runnable task) {
        AtomicBoolean due = new AtomicBoolean();
        site.workers().every(period, () -> {
            if (due.compareAndSet(false, true)) {
                site.core().executeFirst(() -> {
                    due.set(false);
                    task.run();
                });
            }
        });
    }

    private void addGauges() {
        metrics.gauges(site.board());
        metrics.gauge("connections", "Open client connections", transport::connections);
        metrics.gauge("queued.bytes", "What waits for subscribers", site.queues()::usedBytes);
        metrics.gauge("stored.bytes", "This broker's stored state", supervisor::storedBytes);
        metrics.gauge("publish.buffer.bytes", "Unfinished in-process publishes", publisher::bufferedBytes);
    }
}
