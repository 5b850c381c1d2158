package io.skipcast.broker.plugin;

import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Changes or refuses what clients publish, once it is authorised and before anyone gets it. Interceptors run in the
 * order in which they were added. A client's messages keep their order, whenever the stages complete.
 */
public interface Interceptor extends Plugin {
    /** The topic filters of the messages that it wants. Read once, after {@link #configure}. */
    List<String> interceptFilters();

    /** Gives the message to publish in this one's place, at the same QoS. Empty, or a failure, refuses the publish. */
    CompletionStage<Optional<Message>> intercept(Identity client, Message message);
}
