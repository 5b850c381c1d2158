package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.model.InternalMessage;

/** What becomes of an intercepted publish. */
public sealed interface InterceptResult {
    /** Publishes this message, which may be a changed one. It keeps the QoS that the client sent. */
    record Pass(InternalMessage message) implements InterceptResult {}

    enum Stop implements InterceptResult {
        /** Acknowledges the message, and publishes nothing. */
        DISCARD,
        NOT_AUTHORIZED,
        REJECTED,
        /** A plugin threw or was late, so the same message may pass another time. */
        FAILED
    }
}
