package io.skipcast.broker.plugin;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * Takes messages out of the cluster. A sink sees each matching publish once, on the broker where it was published, and
 * one publisher's messages in order. A will counts as its client's publish, but cannot be refused or tried again.
 * Of {@code $SYS}, only presence events pass sinks, in the same way as wills.
 * Give every broker the same sinks.
 */
public interface Sink extends Plugin {
    /** The topic filters of the messages that it wants. Read once, after {@link #configure}. */
    List<String> sinkFilters();

    /**
     * Takes a message. At QoS 1 and 2 the publisher is acknowledged only once the stage completes, and is refused if it
     * fails. At QoS 0 nobody waits, so a sink that queues messages must bound its queue, and fail those over the bound.
     */
    CompletionStage<?> accept(Message message, Origin origin);

    /**
     * Fails a message that the sink will never take. Its publisher is answered once, and is not made to send it again: an
     * MQTT 5 client is refused with 0x83, and an MQTT 3 client, which cannot be refused, is acknowledged.
     */
    final class RefusedException extends BrokerException {
        private static final long serialVersionUID = 1;

        public RefusedException(String message) {
            super(message);
        }
    }
}
