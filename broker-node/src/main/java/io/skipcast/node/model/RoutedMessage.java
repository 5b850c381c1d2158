package io.skipcast.node.model;

import java.util.List;

/**
 * A message on its way through the cluster. Each broker gets an origin's messages in the order of their sequence numbers,
 * though after a change of view it may get some again.
 *
 * @param journalIds those under which its session's journal has it, the origin's last; any others are of brokers that
 *     began to route it and died
 * @param groupsOnly true if this is a second try at some shared subscriptions, and no business of ordinary subscribers
 * @param publisher the publisher's client id, which only its own broker knows, or empty
 * @param stream shared by messages that must not overtake one another, even when one is refused and published again
 * @param lastUnsent the latest of its journal ids that the origin refused and sent to nobody, though a journal may still
 *     name it, or 0. A broker that has passed that number may not take it as proof of having had the message.
 */
public record RoutedMessage(
        long origin,
        long sequence,
        InternalMessage message,
        List<MessageId> journalIds,
        boolean groupsOnly,
        String publisher,
        long stream,
        long lastUnsent) {
    public static final long NO_STREAM = 0;

    public MessageId id() {
        return new MessageId(origin, sequence);
    }

    public RoutedMessage withLastUnsent(long unsent) {
        return new RoutedMessage(origin, sequence, message, journalIds, groupsOnly, publisher, stream, unsent);
    }
}
