package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.storage.Shard;
import io.skipcast.node.storage.ShardContents;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Selection;
import io.skipcast.node.storage.log.StateEntries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored sessions and the wills in one shard, and the feeds through which messages reach them. */
public final class SessionShard implements ShardContents {
    private static final int REWRITTEN_PER_STEP = 2_000;
    private static final int MAX_MOVABLE_ENTRIES = 4_000;

    /** Hears what is loaded and unloaded. */
    interface Listener {
        void loaded(Backlog backlog);

        void loaded(SessionShard shard, long key, Entries.WillEntry will);

        boolean isInUse(Backlog backlog);

        void closing(SessionShard shard);
    }

    final Shard store;
    final BacklogContext context;
    final Map<Long, Backlog> backlogs = new LinkedHashMap<>();
    final Map<Long, Entries.WillEntry> wills = new LinkedHashMap<>();
    final Map<Long, Feed> feeds = new LinkedHashMap<>();
    final Map<String, Feed> feedsByName = new HashMap<>();
    long spanCount;
    long ruledCount;
    /** What the shard's last owner had been sent, until the origins have sent again all that it may have missed. */
    @Nullable
    SeenSequences inherited;

    private final Listener listener;
    private @Nullable SessionShardLoader loader;
    private final List<Feed> unsavedFeeds = new ArrayList<>();
    private final List<Backlog> unsavedBacklogs = new ArrayList<>();
    private boolean open = true;
    private boolean appended;
    private long storedAs;

    SessionShard(Shard store, BacklogContext context, Listener listener) {
        this.store = store;
        this.context = context;
        this.listener = listener;
        loader = new SessionShardLoader(this, listener);
    }

    public boolean isOpen() {
        return open;
    }

    /** For what is soon deleted again, and so may go a little past the limit. */
    public boolean hasRoomForNow() {
        return store.hasRoomToReplace();
    }

    public boolean hasRoom() {
        return store.hasRoom();
    }

    public String whyFull() {
        return store.whyFull();
    }

    /** What its sessions have been sent. */
    public SeenSequences seen() {
        return inherited == null ? context.seen : inherited;
    }

    /** The sequence number under which the message being dispatched went to its filters' feeds, or 0 if it did not. */
    public long storedAs() {
        return storedAs;
    }

    public long addWill(Entries.WillEntry will) {
        long key = newKey();
        wills.put(key, will);
        store.put(key, will);
        return key;
    }

    public void deleteWill(long key) {
        if (wills.remove(key) != null) {
            store.delete(Entries.WillEntry.class, key);
        }
    }

    @Override
    public boolean load(StateEntries entries, int limit) {
        if (loader != null && loader.step(entries, limit)) {
            loader = null;
        }
        return loader == null;
    }

    @Override
    public void beforeCommit() {
        for (Feed feed : unsavedFeeds) {
            feed.unsaved = false;
            if (feeds.containsKey(feed.id)) {
                store.put(feed.id, feed.entry());
            }
        }
        for (Backlog backlog : unsavedBacklogs) {
            backlog.unsaved = false;
            backlog.saveProgress();
        }
        unsavedFeeds.clear();
        unsavedBacklogs.clear();
        if (appended) {
            appended = false;
            saveSeen();
        }
    }

    @Override
    public long entryCount() {
        return 2L * backlogs.size() + spanCount + ruledCount + feeds.size() + wills.size();
    }

    @Override
    public BooleanSupplier rewriteEntries() {
        saveSeen();
        Iterator<Runnable> rest = Stream.of(
                        List.copyOf(backlogs.values()).stream().<Runnable>map(backlog -> backlog::saveAll),
                        List.copyOf(feeds.values()).stream().<Runnable>map(feed -> () -> changed(feed)),
                        List.copyOf(wills.keySet()).stream()
                                .<Runnable>map(key -> () ->
                                        Optional.ofNullable(wills.get(key)).ifPresent(will -> store.put(key, will))))
                .reduce(Stream.empty(), Stream::concat)
                .iterator();
        return () -> {
            for (int left = REWRITTEN_PER_STEP; left > 0 && rest.hasNext(); left--) {
                rest.next().run();
            }
            return !rest.hasNext();
        };
    }

    @Override
    public Selection live() {
        List<Selection.Range> ranges = new ArrayList<>();
        LongStream.Builder singles = LongStream.builder();
        backlogs.values().forEach(backlog -> backlog.select(backlog.floor, ranges, singles));
        return new Selection(ranges, singles.build());
    }

    @Override
    public boolean isEmpty() {
        return backlogs.isEmpty() && wills.isEmpty();
    }

    /**
     * A message for a shared subscription is sent to its broker only once, so a shard with members of one stays. So does
     * one that would take long to load, since nobody serves meanwhile. Its sessions spread one by one instead.
     */
    @Override
    public boolean isMovable() {
        return wills.isEmpty()
                && entryCount() <= MAX_MOVABLE_ENTRIES
                && backlogs.values().stream()
                        .noneMatch(backlog -> listener.isInUse(backlog)
                                || backlog.session().state() == Backlog.State.DISCARDED
                                || backlog.received().values().stream()
                                        .anyMatch(
                                                received -> received.unrouted().isPresent())
                                || backlog.spans.stream()
                                        .anyMatch(span -> span.options.filter().shared()));
    }

    @Override
    public void close() {
        open = false;
        listener.closing(this);
        List.copyOf(backlogs.values()).forEach(Backlog::delete);
    }

    /** Stores a message once for all the subscriptions to these feeds. False if it is wanted and there is no room. */
    boolean store(RoutedMessage routed, List<String> feedNames, @Nullable Backlog publisher, boolean refuse) {
        List<Feed> matched = feedsOf(feedNames);
        boolean room = matched.isEmpty() || (!refuse && hasRoom());
        storedAs = matched.isEmpty() || !room
                ? 0
                : append(
                        routed.id(),
                        matched,
                        publisher != null && publisher.shard == this ? publisher.id : 0,
                        null,
                        routed.message());
        return room;
    }

    /** The same for a message under an overflow rule, which each session takes or drops by itself. */
    boolean storeRuled(
            RoutedMessage routed,
            List<String> feedNames,
            QueueBudget.Rule rule,
            boolean refuse,
            Consumer<Backlog> overflowed) {
        InternalMessage message = routed.message();
        Map<Backlog, DeliveryOptions> takers = new LinkedHashMap<>();
        for (Feed feed : feedsOf(feedNames)) {
            for (FeedSpan span : feed.spans) {
                Entries.SessionEntry session = span.backlog.session();
                // What a session may not read must not push out what it may.
                if (!(span.options.noLocal() && session.clientId().equals(routed.publisher()))
                        && context.rights.mayRead(session.clientId(), session.user(), message.topic())) {
                    takers.merge(span.backlog, span.delivery(), DeliveryOptions::merge);
                }
            }
        }
        if (takers.isEmpty() || refuse || !hasRoom()) {
            return takers.isEmpty();
        }
        long sequence = append(routed.id(), List.of(), 0, null, message);
        takers.forEach((backlog, options) -> {
            if (!backlog.ruled()
                    .offer(
                            new Entries.RuledEntry(backlog.id, sequence, message.topic(), message.weight(), options),
                            rule)) {
                overflowed.accept(backlog);
            } else if (backlog.sender != null) {
                backlog.sender.offer(sequence, message, options, true);
            }
        });
        return true;
    }

    void startDispatch() {
        storedAs = 0;
    }

    long append(MessageId id, List<Feed> to, long except, @Nullable DeliveryOptions options, InternalMessage message) {
        long sequence = store.nextSequence();
        long[] ids = new long[to.size()];
        for (int i = 0; i < ids.length; i++) {
            Feed feed = to.get(i);
            ids[i] = feed.id;
            feed.lastSequence = sequence;
            feed.count++;
            feed.bytes += message.weight();
            changed(feed);
        }
        store.append(new LogRecord(sequence, id, ids, except, options, message));
        appended = true;
        return sequence;
    }

    Backlog create(Entries.SessionEntry session) {
        Backlog backlog = new Backlog(this, newKey(), session);
        backlog.floor = store.nextSequence();
        backlogs.put(backlog.id, backlog);
        backlog.saveAll();
        return backlog;
    }

    boolean holds(Backlog backlog) {
        return backlogs.get(backlog.id) == backlog;
    }

    void remove(Backlog backlog) {
        backlogs.remove(backlog.id);
        store.delete(Entries.SessionEntry.class, backlog.id);
        store.delete(Entries.ProgressEntry.class, backlog.id);
        deleteFeed(backlog.id);
    }

    Feed feedOf(String name) {
        return feedsByName.computeIfAbsent(name, unused -> ownFeed(newKey()));
    }

    Feed ownFeed(long id) {
        return feeds.computeIfAbsent(id, Feed::new);
    }

    @Nullable
    Feed findFeed(long id) {
        return feeds.get(id);
    }

    void leave(Feed feed, FeedSpan span) {
        feed.remove(span);
        if (feed.spans.isEmpty()) {
            feedsByName.remove(span.options.feedName());
            deleteFeed(feed.id);
        }
    }

    void deleteFeed(long id) {
        Feed feed = feeds.remove(id);
        if (feed != null && feed.count > 0) {
            store.delete(Entries.FeedEntry.class, id);
        }
    }

    /** Its progress goes into the next batch. */
    void progressed(Backlog backlog) {
        if (!backlog.unsaved) {
            backlog.unsaved = true;
            unsavedBacklogs.add(backlog);
            store.markChanged();
        }
    }

    /** Keys are random, so that no counter has to be stored, and positive. */
    long newKey() {
        return 1 + context.random.nextLong(Long.MAX_VALUE - 1);
    }

    private List<Feed> feedsOf(List<String> feedNames) {
        List<Feed> matched = new ArrayList<>(feedNames.size());
        for (int i = 0; i < feedNames.size(); i++) {
            Feed feed = feedsByName.get(feedNames.get(i));
            if (feed != null) {
                matched.add(feed);
            }
        }
        return matched;
    }

    private void changed(Feed feed) {
        if (!feed.unsaved && feed.count > 0) {
            feed.unsaved = true;
            unsavedFeeds.add(feed);
            store.markChanged();
        }
    }

    private void saveSeen() {
        store.put(0, seen().entry());
    }
}
