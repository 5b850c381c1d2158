package io.skipcast.broker.internal.gate;

import io.skipcast.broker.internal.message.Envelope;

/** What becomes of an intercepted publish. */
public sealed interface Verdict {
    /** Publishes this message, which may be a changed one. It keeps the QoS that the client sent. */
    record Pass(Envelope message) implements Verdict {}

    enum Stop implements Verdict {
        /** Acknowledges the message, and publishes nothing. */
        DISCARD,
        NOT_AUTHORIZED,
        REJECTED
    }
}
