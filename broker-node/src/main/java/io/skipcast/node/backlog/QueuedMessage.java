package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.util.List;

/** A message in a backup, with those of a group of sessions for which it waits. */
public record QueuedMessage(InternalMessage message, List<Takers> takers) {
    /** The sessions, by their places in the group, that get it with the same options. */
    public record Takers(DeliveryOptions options, List<Integer> sessions) {}
}
