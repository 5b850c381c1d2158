package io.skipcast.node.routing.publish;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RoutedMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This broker's subscribers, as routing sees them. */
public interface LocalDelivery {
    /**
     * What became of a message.
     *
     * @param stored whether it must not be acknowledged before the journal has been synced
     * @param storageFull whether a persistent session missed it for lack of room
     * @param refusedGroups the shared subscriptions that have no member here to take it
     * @param forbiddenGroups those whose members here may not read it
     */
    record Receipt(boolean stored, boolean storageFull, List<Filter> refusedGroups, List<Filter> forbiddenGroups) {
        public static final Receipt PLAIN = new Receipt(false, false, List.of(), List.of());
        public static final Receipt STORED = new Receipt(true, false, List.of(), List.of());

        /** The same, for a message that the disk did not take after all. */
        Receipt unstored() {
            return new Receipt(true, true, refusedGroups, forbiddenGroups);
        }

        public boolean refused() {
            return storageFull || !refusedGroups.isEmpty() || !forbiddenGroups.isEmpty();
        }
    }

    /** {@code groups} are the shared subscriptions that fall to this broker; null means all that it has. */
    Receipt deliver(RoutedMessage routed, @Nullable List<Filter> groups);
}
