package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Where plugins meet one connection. Every method is called on the connection's event loop, and must not block. A null
 * stage means that there is nothing to wait for. A stage may complete on any thread, and must complete some time.
 */
public interface ConnectionHooks {
    ConnectionHooks NONE = new ConnectionHooks() {};

    /** Judges a publish that {@link Permissions} allowed. The connection's later packets wait. A failure refuses it. */
    default @Nullable CompletionStage<InterceptResult> intercept(InternalMessage message) {
        return null;
    }

    /**
     * Takes a publish at the same time as the node does. Its acknowledgement waits for the stage, and a failure refuses
     * it. Nothing waits at QoS 0, so a sink must bound what it holds.
     */
    default @Nullable CompletionStage<?> sink(InternalMessage message) {
        return null;
    }

    /** Judges a subscription that {@link Permissions} allowed. Later packets wait. A failure refuses it. */
    default @Nullable CompletionStage<Boolean> authorize(SubscribeOptions subscription) {
        return null;
    }

    default void connected(boolean sessionPresent) {}

    default void subscribed(SubscribeOptions subscription) {}

    default void unsubscribed(Filter filter) {}

    /** Follows {@link #connected}, once. {@code graceful} means that the client sent DISCONNECT. */
    default void disconnected(boolean graceful, String reason) {}
}
