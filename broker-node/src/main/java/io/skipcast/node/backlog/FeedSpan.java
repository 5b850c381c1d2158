package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.SubscribeOptions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stored subscription, as a stretch of its filter's feed. One that has ended stays until its messages are delivered. A
 * shared subscription has no feed, since each of its messages goes to one member, and nor has one at QoS 0.
 */
public final class FeedSpan {
    public static final long OPEN = Long.MAX_VALUE;
    public static final long NO_FEED = 0;

    final Backlog backlog;
    final long key;
    final SubscribeOptions options;
    final long feedId;
    final long first;
    long last;
    /** Set while it is open. */
    @Nullable
    Feed feed;

    @Nullable
    String retainedAfter;

    int placeInFeed;
    int placeInBacklog;

    private final int intervalMillis;

    FeedSpan(Backlog backlog, long key, Entries.SpanEntry entry) {
        this.backlog = backlog;
        this.key = key;
        options = entry.options();
        intervalMillis =
                backlog.shard.context.optionsFormat.readQuery(options.query()).intervalMillis();
        feedId = entry.feed();
        first = entry.first();
        last = entry.last();
        retainedAfter = entry.retainedAfter().orElse(null);
    }

    public SubscribeOptions options() {
        return options;
    }

    /** The topic after which its retained messages are still to be sent, or null if they all have been. */
    public @Nullable String retainedAfter() {
        return retainedAfter;
    }

    DeliveryOptions delivery() {
        return DeliveryOptions.of(options).pacedAt(intervalMillis);
    }

    long lastMessage() {
        return feed == null ? (last == OPEN ? 0 : last) : feed.lastSequence;
    }

    Entries.SpanEntry entry() {
        return new Entries.SpanEntry(backlog.id, options, feedId, first, last, Optional.ofNullable(retainedAfter));
    }
}
