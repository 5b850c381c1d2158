package io.skipcast.node.backlog;

import java.util.ArrayList;
import java.util.List;

/** The messages in a shard's log that matched one filter with its options, or that are for one session alone. */
final class Feed {
    final long id;
    /** The subscriptions that take its new messages. */
    final List<FeedSpan> spans = new ArrayList<>(1);

    long lastSequence;
    long count;
    long bytes;
    boolean unsaved;

    Feed(long id) {
        this.id = id;
    }

    Feed(long id, Entries.FeedEntry entry) {
        this(id);
        lastSequence = entry.lastSequence();
        count = entry.count();
        bytes = entry.bytes();
    }

    Entries.FeedEntry entry() {
        return new Entries.FeedEntry(lastSequence, count, bytes);
    }

    void add(FeedSpan span) {
        span.placeInFeed = spans.size();
        spans.add(span);
    }

    void remove(FeedSpan span) {
        FeedSpan last = spans.remove(spans.size() - 1);
        if (last != span) {
            last.placeInFeed = span.placeInFeed;
            spans.set(last.placeInFeed, last);
        }
    }
}
