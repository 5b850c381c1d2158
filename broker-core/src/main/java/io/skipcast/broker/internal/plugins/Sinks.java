package io.skipcast.broker.internal.plugins;

import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.node.model.InternalMessage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Hands publishes to the sinks that want them. Safe to use from any thread. */
public final class Sinks {
    private final List<PluginRole<Sink>> sinks;
    private final ManagedPlugin.Limit limit;
    private final CompletableFuture<Void> started;

    public Sinks(Plugins plugins, Workers timer, Duration timeout) {
        this.sinks = plugins.sinks;
        this.limit = new ManagedPlugin.Limit(timer, timeout);
        this.started = plugins.started;
    }

    /** A will that the last run left on the disk goes out before the plugins have started, and waits for them here. */
    public void offerWill(String clientId, InternalMessage will) {
        if (want(will.topic())) {
            started.thenRun(() -> offer(MessageConversion.toMessage(will), new Origin(Origin.Kind.CLIENT, clientId)));
        }
    }

    boolean want(String topic) {
        return PluginRole.anyWants(sinks, topic);
    }

    /** A stage that completes once all of them have the message, or null if there is nothing to wait for. */
    public @Nullable CompletableFuture<?> offer(Message message, Origin origin) {
        CompletableFuture<?> all = null;
        boolean awaited = message.qos() != Qos.AT_MOST_ONCE;
        for (int i = 0; i < sinks.size(); i++) {
            PluginRole<Sink> sink = sinks.get(i);
            if (sink.wants(message.topic())) {
                CompletableFuture<Object> taken = sink.host()
                        .ask(
                                "accept",
                                awaited ? limit : null,
                                () -> sink.plugin().accept(message, origin));
                all = all == null ? taken : CompletableFuture.allOf(all, taken);
            }
        }
        return awaited ? all : null;
    }
}
