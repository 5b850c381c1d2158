package io.skipcast.broker.internal.plugins;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.broker.plugin.ClientListener;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** The events that wait for one {@link ClientListener}. */
final class EventQueue {
    private static final long LIMIT_BYTES = 16L << 20;
    private static final int EVENT_BYTES = 256;

    private final PluginRole<ClientListener> listener;
    private final Serial thread;
    private final AtomicLong queuedBytes = new AtomicLong();
    private final LongAdder dropped = new LongAdder();

    EventQueue(PluginRole<ClientListener> listener, Executor workers, MeterRegistry meters) {
        this.listener = listener;
        this.thread = new Serial(workers);
        FunctionCounter.builder("skipcast.plugin.events.dropped", dropped, LongAdder::sum)
                .description("Client events that a listener missed because its queue was full")
                .tag("plugin", listener.host().name)
                .register(meters);
    }

    /** {@code textLength} is that of the text that the event keeps alive. */
    void add(int textLength, Consumer<ClientListener> event) {
        long bytes = EVENT_BYTES + 2L * textLength;
        if (queuedBytes.addAndGet(bytes) > LIMIT_BYTES) {
            queuedBytes.addAndGet(-bytes);
            dropped.increment();
            return;
        }
        thread.execute(() -> {
            queuedBytes.addAndGet(-bytes);
            if (listener.host().running()) {
                listener.host().tell("a client event", () -> event.accept(listener.plugin()));
            }
        });
    }

    CompletableFuture<Void> flushed() {
        return thread.flushed();
    }
}
