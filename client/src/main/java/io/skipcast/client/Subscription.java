package io.skipcast.client;

import java.util.concurrent.CompletionStage;

/** An active subscription. Applications do not implement this interface, so it may gain methods. */
public interface Subscription extends AutoCloseable {
    String filter();

    /** The highest QoS at which the broker agreed to deliver. */
    Qos qos();

    /**
     * Stops the handler at once, bar a call that has begun. That of a shared subscription still gets the jobs that were
     * already sent to this client. The stage completes when the broker has unsubscribed.
     */
    CompletionStage<Void> closeAsync();

    /** As {@link #closeAsync}, and waits for the broker if the client is connected. */
    @Override
    void close();
}
