package io.skipcast.broker.internal.gate;

import io.skipcast.node.model.InternalMessage;

/** What becomes of an intercepted publish. */
public sealed interface Verdict {
    /** Publishes this message, which may be a changed one. It keeps the QoS that the client sent. */
    record Pass(InternalMessage message) implements Verdict {}

    enum Stop implements Verdict {
        /** Acknowledges the message, and publishes nothing. */
        DISCARD,
        NOT_AUTHORIZED,
        REJECTED
    }
}
