package io.skipcast.node.session;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import java.util.function.Consumer;

/** The way into the core for connections and for the embedding application. Call it on the core thread. */
public interface Gateway {
    /** The client hears {@link Client#accepted} or {@link Client#dismiss}, maybe before this returns. */
    ClientHandle connect(Client client, ConnectRequest login);

    /** Publishes on the broker's own behalf. Messages keep their order, and so do the calls to {@code done}. */
    void publish(InternalMessage message, Consumer<PublishOutcome> done);
}
