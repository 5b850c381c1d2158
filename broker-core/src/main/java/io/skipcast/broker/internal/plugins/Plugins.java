package io.skipcast.broker.internal.plugins;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.ConfigException;
import io.skipcast.broker.History;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PluginStatus;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.ClientListener;
import io.skipcast.broker.plugin.HistorySource;
import io.skipcast.broker.plugin.Interceptor;
import io.skipcast.broker.plugin.PlacementPolicy;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.model.Topics;
import io.skipcast.placement.WidthPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's configured plugins, sorted by the parts that they play. Making one starts nothing. */
public final class Plugins {
    private static final Logger LOG = LoggerFactory.getLogger(Plugins.class);

    final List<PluginRole<Authenticator>> authenticators;
    final List<PluginRole<Authorizer>> authorizers;
    final List<PluginRole<Interceptor>> interceptors;
    final List<PluginRole<Sink>> sinks;
    final CompletableFuture<Void> started = new CompletableFuture<>();
    final List<PluginRole<ClientListener>> listeners;
    private final List<PluginRole<PlacementPolicy>> policies;
    private final List<ManagedPlugin> all;

    public Plugins(List<Plugin> plugins) {
        all = plugins.stream().map(ManagedPlugin::new).toList();
        authenticators = roles(Authenticator.class, plugin -> List.of());
        authorizers = roles(Authorizer.class, plugin -> List.of());
        interceptors = roles(Interceptor.class, Interceptor::interceptFilters);
        sinks = roles(Sink.class, Sink::sinkFilters).stream()
                .filter(sink -> !sink.filters().isEmpty())
                .toList();
        listeners = roles(ClientListener.class, plugin -> List.of());
        policies = roles(PlacementPolicy.class, plugin -> List.of());
        if (policies.size() > 1) {
            throw new ConfigException("plugins " + policies.get(0).host().name + " and "
                    + policies.get(1).host().name + " are both placement policies; keep one");
        }
    }

    public boolean authenticates() {
        return !authenticators.isEmpty();
    }

    public boolean wantPresence() {
        return sinks.stream().flatMap(sink -> sink.filters().stream()).anyMatch(PresenceFormat::isAskedFor);
    }

    public boolean authorizes() {
        return !authorizers.isEmpty();
    }

    /** The plugin that replaces {@code placement.policy}, in the planner's terms. */
    public Optional<WidthPolicy> placementPolicy() {
        return policies.stream().findFirst().map(PluginPolicy::new);
    }

    /** Starts each in turn, with the context made for its name. */
    public void start(MeterRegistry meters, Function<String, PluginContext> contexts) {
        for (ManagedPlugin hosted : all) {
            FunctionCounter.builder("skipcast.plugin.failures", hosted.failures, FailureLog::count)
                    .description("Calls into a plugin that threw, failed or timed out")
                    .tag("plugin", hosted.name)
                    .register(meters);
            hosted.start(contexts.apply(hosted.name));
        }
        started.complete(null);
    }

    /** Those of the plugins that have started. */
    public List<History> histories() {
        List<History> histories = new ArrayList<>();
        for (ManagedPlugin hosted : all) {
            if (hosted.running() && hosted.plugin instanceof HistorySource source) {
                hosted.tell("histories", () -> histories.addAll(source.histories()));
            }
        }
        return histories;
    }

    /** Tells all at once, so that a slow one does not use up the others' time. */
    public void beforeDrain(Executor workers, Deadline deadline) {
        Map<ManagedPlugin, CompletableFuture<Void>> calls = new LinkedHashMap<>();
        for (ManagedPlugin hosted : all) {
            if (hosted.running()) {
                Runnable call = () -> hosted.tell("beforeDrain", hosted.plugin::beforeDrain);
                calls.put(hosted, CompletableFuture.runAsync(call, workers));
            }
        }
        calls.forEach((hosted, call) -> await(hosted, "beforeDrain", call, deadline));
    }

    /** Stops them in the reverse order of their start, each within the limit. */
    public void stop(Executor workers, Duration limit) {
        for (int i = all.size() - 1; i >= 0; i--) {
            ManagedPlugin hosted = all.get(i);
            await(hosted, "stop", CompletableFuture.runAsync(hosted::stop, workers), Deadline.after(limit));
        }
    }

    public List<PluginStatus> status() {
        return all.stream().map(ManagedPlugin::status).toList();
    }

    private static void await(ManagedPlugin hosted, String what, CompletableFuture<Void> call, Deadline deadline) {
        if (!deadline.await(call)) {
            LOG.warn("Plugin {} did not return from {} in time; closing without it", hosted.name, what);
        }
    }

    private <P> List<PluginRole<P>> roles(Class<P> part, Function<P, List<String>> filters) {
        return all.stream()
                .filter(hosted -> part.isInstance(hosted.plugin))
                .map(hosted -> {
                    P plugin = part.cast(hosted.plugin);
                    return new PluginRole<>(hosted, plugin, checked(hosted, () -> filters.apply(plugin)));
                })
                .toList();
    }

    private static List<String> checked(ManagedPlugin hosted, Supplier<List<String>> source) {
        List<String> filters;
        try {
            filters = List.copyOf(source.get());
        } catch (RuntimeException e) {
            throw new ConfigException("plugin " + hosted.name + " could not give its filters: " + e);
        }
        for (String filter : filters) {
            String problem = Topics.filterProblem(filter);
            if (problem != null) {
                throw new ConfigException("plugin " + hosted.name + ", filter \"" + filter + "\": " + problem);
            }
        }
        return filters;
    }
}
