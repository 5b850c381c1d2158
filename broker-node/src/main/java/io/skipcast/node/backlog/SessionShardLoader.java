package io.skipcast.node.backlog;

import io.skipcast.node.storage.log.StateEntries;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes a session shard out of its journal, a limited number of entries at a time. */
final class SessionShardLoader {
    private final SessionShard shard;
    private final SessionShard.Listener listener;
    private final NavigableMap<Long, List<Map.Entry<Long, Entries.RuledEntry>>> ruledBySequence = new TreeMap<>();
    private @Nullable Iterator<Backlog> unannounced;

    SessionShardLoader(SessionShard shard, SessionShard.Listener listener) {
        this.shard = shard;
        this.listener = listener;
    }

    /** True once all is loaded. Each kind of entry is taken after those that it refers to. */
    boolean step(StateEntries entries, int limit) {
        int left =
                entries.take(Entries.SeenEntry.class, limit, (key, seen) -> shard.inherited = new SeenSequences(seen));
        left = entries.take(Entries.FeedEntry.class, left, (id, feed) -> shard.feeds.put(id, new Feed(id, feed)));
        left = entries.take(
                Entries.SessionEntry.class,
                left,
                (id, session) -> shard.backlogs.put(id, new Backlog(shard, id, session)));
        left = entries.take(
                Entries.ProgressEntry.class, left, (id, progress) -> with(id, backlog -> backlog.restore(progress)));
        left = entries.take(
                Entries.SpanEntry.class,
                left,
                (key, span) -> with(span.backlog(), backlog -> restore(backlog, key, span)));
        left = entries.take(
                Entries.RuledEntry.class,
                left,
                (key, ruled) -> ruledBySequence
                        .computeIfAbsent(ruled.sequence(), none -> new ArrayList<>(1))
                        .add(Map.entry(key, ruled)));
        left = entries.take(
                Entries.ReceivedEntry.class,
                left,
                (key, entry) -> with(entry.backlog(), backlog -> backlog.restoreReceived(key, entry.received())));
        left = entries.take(Entries.WillEntry.class, left, (key, will) -> {
            shard.wills.put(key, will);
            listener.loaded(shard, key, will);
        });
        for (; left > 0 && !ruledBySequence.isEmpty(); left--) {
            ruledBySequence
                    .pollFirstEntry()
                    .getValue()
                    .forEach(ruled -> with(
                            ruled.getValue().backlog(), backlog -> restore(backlog, ruled.getKey(), ruled.getValue())));
        }
        return left > 0 && announce(left);
    }

    private boolean announce(int limit) {
        if (unannounced == null) {
            if (shard.inherited == null && !shard.backlogs.isEmpty()) {
                shard.inherited = new SeenSequences();
            }
            // A move that a crash cut short leaves feeds with no subscription.
            shard.feeds.values().stream()
                    .filter(feed -> feed.spans.isEmpty() && !shard.backlogs.containsKey(feed.id))
                    .toList()
                    .forEach(feed -> shard.deleteFeed(feed.id));
            unannounced = List.copyOf(shard.backlogs.values()).iterator();
        }
        for (int left = limit; left > 0 && unannounced.hasNext(); ) {
            Backlog backlog = unannounced.next();
            left -= 1 + backlog.spans.size();
            listener.loaded(backlog);
        }
        return !unannounced.hasNext();
    }

    private void restore(Backlog backlog, long key, Entries.SpanEntry entry) {
        Feed feed =
                entry.last() == FeedSpan.OPEN && entry.feed() != FeedSpan.NO_FEED ? shard.ownFeed(entry.feed()) : null;
        if (feed != null) {
            shard.feedsByName.put(entry.options().feedName(), feed);
        }
        backlog.add(new FeedSpan(backlog, key, entry), feed);
    }

    private void restore(Backlog backlog, long key, Entries.RuledEntry entry) {
        backlog.ruled()
                .add(
                        key,
                        entry,
                        entry.sequence() < backlog.cursor.own().next()
                                ? null
                                : shard.context.budget.rule(entry.topic()));
    }

    /** An entry whose session is gone is left out, and goes with the next rewriting of the journal. */
    private void with(long id, Consumer<Backlog> action) {
        Backlog backlog = shard.backlogs.get(id);
        if (backlog != null) {
            action.accept(backlog);
        }
    }
}
