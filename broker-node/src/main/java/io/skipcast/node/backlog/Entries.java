package io.skipcast.node.backlog;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The entries in the journal of a session shard. Their shapes are part of the data directory's format. */
public final class Entries {
    private Entries() {}

    /**
     * A stored session, under its backlog's id.
     *
     * @param epoch grows with each connection, so that of two copies the later is known
     * @param cleanEpoch the epoch of the clean start that made the session, before which nothing belongs to it; or 0
     * @param offlineSinceMillis 0 while a client is connected
     * @param hasRemnants whether earlier backlogs of the session may be on other shards
     */
    @Tag(1)
    public record SessionEntry(
            String clientId,
            String user,
            Backlog.State state,
            long epoch,
            long cleanEpoch,
            long expirySeconds,
            long offlineSinceMillis,
            boolean hasRemnants) {
        public SessionEntry in(Backlog.State next) {
            return new SessionEntry(
                    clientId, user, next, epoch, cleanEpoch, expirySeconds, offlineSinceMillis, hasRemnants);
        }

        public SessionEntry at(long nextEpoch) {
            return new SessionEntry(
                    clientId, user, state, nextEpoch, cleanEpoch, expirySeconds, offlineSinceMillis, hasRemnants);
        }

        public SessionEntry lasting(long seconds, long sinceMillis) {
            return new SessionEntry(clientId, user, state, epoch, cleanEpoch, seconds, sinceMillis, hasRemnants);
        }

        public SessionEntry withRemnants(boolean any) {
            return new SessionEntry(clientId, user, state, epoch, cleanEpoch, expirySeconds, offlineSinceMillis, any);
        }
    }

    /**
     * How far a backlog has been read, under its id.
     *
     * @param floor no message before this is needed any more
     * @param countOffset with the counts of its open feeds, how many messages wait; and likewise their bytes
     */
    @Tag(2)
    public record ProgressEntry(long floor, long countOffset, long bytesOffset, Cursor cursor) {}

    /** A subscription, which takes the messages of its feed from {@code first} to {@code last}. See {@link FeedSpan}. */
    @Tag(3)
    public record SpanEntry(
            long backlog, SubscribeOptions options, long feed, long first, long last, Optional<String> retainedAfter) {}

    /** The last sequence number of a feed, and the totals of all its messages so far. */
    @Tag(4)
    public record FeedEntry(long lastSequence, long count, long bytes) {}

    /** A message that waits for one session under an overflow rule. */
    @Tag(5)
    public record RuledEntry(long backlog, long sequence, String topic, int weight, DeliveryOptions options) {}

    @Tag(6)
    public record ReceivedEntry(long backlog, Received received) {}

    @Tag(7)
    public record WillEntry(String clientId, String user, Will will) {}

    /** The last sequence number taken from each origin, and the last that was refused, as of the same batch as the messages themselves. Its key is 0. */
    @Tag(8)
    public record SeenEntry(Map<Long, Long> sequences, Map<Long, Long> refused) {}

    /**
     * A QoS 2 publish that the client has not released.
     *
     * @param unrouted the message, until every target has acknowledged it
     * @param ids the ids under which it has been routed
     * @param refused whether the message was refused, and its client has yet to be told
     */
    public record Received(int packetId, Optional<InternalMessage> unrouted, List<MessageId> ids, boolean refused) {}
}
