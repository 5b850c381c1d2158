package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.message.Outcome;
import java.util.function.Consumer;

/** The way into the core for connections and for the embedding application. Call it on the core thread. */
public interface Gateway {
    /** The client hears {@link Client#accepted} or {@link Client#dismiss}, maybe before this returns. */
    ClientHandle connect(Client client, Login login);

    /** Publishes on the broker's own behalf. Messages keep their order, and so do the calls to {@code done}. */
    void publish(Envelope message, Consumer<Outcome> done);
}
