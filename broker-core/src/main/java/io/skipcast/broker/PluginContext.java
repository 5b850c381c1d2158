package io.skipcast.broker;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/** What a broker gives a plugin. */
public interface PluginContext {
    Broker broker();

    /** Publishes as {@link Broker#publish(Message)} does, but sinks are told that it came from this plugin. */
    CompletionStage<Void> publish(Message message);

    /** Meters registered here reach the broker's registry with its {@code broker} tag, and go when it closes. */
    MeterRegistry meterRegistry();

    /** For a source whose messages must keep their order. */
    PublishSequence newSequence();

    /**
     * Tells the cluster that a partition's records are all acknowledged up to a position, so that the cursors of subscribers
     * move on even while nothing matches. Call it about once a second for each partition that this broker publishes.
     */
    void advance(History.Position position);

    /** The cluster's retained messages that match a filter and pass a test, in the order of their topics. */
    CompletionStage<List<Message>> findRetained(String filter, Predicate<Message> test);

    /** A random number that all brokers of the cluster share, or 0 while this one has yet to join. */
    long clusterId();

    /** A number that changes whenever the cluster may have lost retained messages. It holds while the broker is ready. */
    long retainedGeneration();

    /**
     * Stops the broker at once, with no drain, and fails {@link Broker#whenClosed}. It is for an {@link Error} on a
     * thread that the plugin started. It does not wait.
     */
    void fail(Throwable cause);
}
