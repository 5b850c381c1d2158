package io.skipcast.broker;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.CompletionStage;

/** What a broker gives a plugin. */
public interface PluginContext {
    Broker broker();

    /** Publishes as {@link Broker#publish(Message)} does, but sinks are told that it came from this plugin. */
    CompletionStage<Void> publish(Message message);

    /** Meters registered here reach the broker's registry with its {@code broker} tag, and go when it closes. */
    MeterRegistry meterRegistry();
}
