package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.message.Grant;

/** A fixed set of subscribers, prepared so that a message reaches them all with one hand-off per event loop. */
@FunctionalInterface
public interface Audience {
    void deliver(Envelope message);

    /** Prepares audiences, on the core thread. The two arrays run in parallel and are never changed afterwards. */
    @FunctionalInterface
    interface Factory {
        Audience of(Client[] clients, Grant[] grants);
    }
}
