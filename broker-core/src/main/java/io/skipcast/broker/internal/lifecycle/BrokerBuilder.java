package io.skipcast.broker.internal.lifecycle;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.OwnThread;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Sources;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@link Broker#builder()} finds. A standalone broker makes one itself, from its own sources. */
public final class BrokerBuilder implements Broker.Builder {
    private final Sources sources;
    private final List<Plugin> plugins = new ArrayList<>();
    private @Nullable Vertx vertx;
    private @Nullable MeterRegistry registry;

    public BrokerBuilder() {
        this(Sources.embedded());
    }

    public BrokerBuilder(Sources sources) {
        this.sources = sources;
    }

    @Override
    public Broker.Builder set(String key, String value) {
        sources.set(key, value, "the builder");
        return this;
    }

    @Override
    public List<String> keys() {
        return Keys.all().stream().map(Setting::key).toList();
    }

    @Override
    public Broker.Builder configFile(Path file) {
        sources.file(file);
        return this;
    }

    @Override
    public Broker.Builder environment(Map<String, String> variables) {
        sources.environment(variables);
        return this;
    }

    @Override
    public Broker.Builder plugin(Plugin plugin) {
        plugins.add(Objects.requireNonNull(plugin, "plugin"));
        return this;
    }

    @Override
    public Broker.Builder vertx(Vertx borrowed) {
        vertx = borrowed;
        return this;
    }

    @Override
    public Broker.Builder meterRegistry(MeterRegistry borrowed) {
        registry = borrowed;
        return this;
    }

    @Override
    public void check() {
        ValidatedConfig.of(sources, plugins);
    }

    @Override
    public Broker start() {
        Deadline.refuseEventLoop("start()", "call it from executeBlocking");
        ValidatedConfig config = ValidatedConfig.of(sources, plugins);
        // Netty and Hazelcast leave thread locals behind, which on the host's thread would pin a web application.
        return OwnThread.call("skipcast-start", () -> RunningBroker.start(config, vertx, registry));
    }
}
