package io.skipcast.server.node;

import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker with its admin port, in a process of its own. */
public final class StandaloneNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StandaloneNode.class);

    private final Broker broker;
    private final String bind;
    private final @Nullable AdminServer admin;
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private boolean closed;

    private StandaloneNode(Broker broker, String bind, @Nullable AdminServer admin) {
        this.broker = broker;
        this.bind = bind;
        this.admin = admin;
    }

    /** @throws BrokerException if it cannot start, having released all that it took */
    public static StandaloneNode start(Configuration configuration) {
        Optional<AdminOptions> adminOptions = configuration.admin();
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Broker broker = configuration.builder().meterRegistry(meters).start();
        try {
            AdminServer admin = adminOptions
                    .map(options -> AdminServer.start(broker, meters, options))
                    .orElse(null);
            StandaloneNode node =
                    new StandaloneNode(broker, configuration.settings().bind(), admin);
            Stream.of(
                            node.collections,
                            new JvmMemoryMetrics(),
                            new JvmThreadMetrics(),
                            new ProcessorMetrics(),
                            new FileDescriptorMetrics(),
                            new UptimeMetrics())
                    .forEach(binder -> binder.bindTo(meters));
            return node;
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
    }

    /** Stops the broker, as an Error on one of its own threads does. */
    public void fail(Thread thread, Error error) {
        Inspection.of(broker).fail(thread, error);
    }

    /** One line with the ports that are really bound, as {@code name=port}. */
    public String describe() {
        StringJoiner line = new StringJoiner(" ", "Broker " + broker.name() + " listens on " + bind + ": ", "");
        for (Port port : Port.values()) {
            String name = port.name().toLowerCase(Locale.ROOT).replace('_', '-');
            broker.port(port).ifPresent(number -> line.add(name + "=" + number));
        }
        if (admin != null) {
            line.add("admin=" + admin.url());
        }
        return line.toString();
    }

    /** @throws BrokerException if the broker stopped itself, and was not drained */
    public void awaitStop() {
        try {
            broker.whenClosed().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof BrokerException cause ? cause : e;
        }
    }

    public boolean failed() {
        return broker.whenClosed().toCompletableFuture().isCompletedExceptionally();
    }

    /** Drains. The admin port closes last, so that probes and operators can watch. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        broker.close();
        if (admin != null) {
            admin.close();
        }
        collections.close();
        LOG.info("Broker {} has stopped", broker.name());
    }
}
