package io.skipcast.node.client;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.RoutedMessage;
import java.util.function.Consumer;

/** The way into the node for connections and for the embedding application. Call it on the node's thread. */
public interface Gateway {
    /** The client hears {@link ConnectedClient#accepted} or {@link ConnectedClient#dismiss}, maybe before this returns. */
    ClientHandle connect(ConnectedClient client, ConnectRequest request);

    /**
     * Publishes on the broker's own behalf.
     *
     * @param publisher a key that is no string. Messages with equal keys keep their order, and so do the calls to their
     *     {@code done}. Others do not wait for them.
     * @param stream {@link RoutedMessage#NO_STREAM}, or a number that no other stream has. Once a broker has refused to
     *     store a message of a stream it refuses the rest, so try again under a new number. A message of a stream goes to
     *     subscribers even if it cannot be retained.
     */
    void publish(Object publisher, InternalMessage message, long stream, Consumer<PublishOutcome> done);

    /** Sets a retained message in the same order, and sends it to nobody. */
    void retain(Object publisher, InternalMessage message, Consumer<PublishOutcome> done);

    /** Reads the retained messages that match, a page at a time. The first page comes after the empty topic. */
    void readRetained(String pattern, String afterTopic, Consumer<RetainedPage> done, Runnable unavailable);
}
