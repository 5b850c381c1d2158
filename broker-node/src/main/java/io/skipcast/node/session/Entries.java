package io.skipcast.node.session;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.util.List;
import java.util.Map;

/** The journal entries of sessions. Their shapes are part of the data directory's format. */
final class Entries {
    private Entries() {}

    /**
     * @param offlineSinceMillis 0 while a client is connected
     * @param progress the key of the {@link SeenEntry} that it follows; the broker's own if there is none with that key
     */
    @Tag(2)
    record SessionEntry(
            String clientId, String user, long epoch, long expirySeconds, long offlineSinceMillis, long progress) {}

    @Tag(3)
    record SubscriptionEntry(long session, SubscribeOptions options) {}

    /** A message, stored once however many sessions wait for it, until the last of them is done. */
    @Tag(4)
    record MessageEntry(InternalMessage message, List<Place> places) {}

    record Place(long session, long position, DeliveryOptions grant) {}

    /** A queue's checkpoint. Every position up to {@code sentUpTo} that neither list names is done with. */
    @Tag(5)
    record CursorEntry(long session, long sentUpTo, List<Long> unacknowledged, List<Long> released) {}

    @Tag(6)
    record ReceivedEntry(long session, SessionImage.Received received) {}

    @Tag(7)
    record WillEntry(String clientId, String user, Will will) {}

    /** The last sequence number taken from each origin, as of the same batch as the messages themselves. */
    @Tag(8)
    record SeenEntry(boolean own, Map<Long, Long> sequences) {}
}
