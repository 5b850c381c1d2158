package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Selection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A stored session in one shard: its subscriptions, and a cursor into the shard's log. It holds no message, so it takes
 * the same memory however much waits for it.
 */
public final class Backlog {
    /**
     * <pre>
     * ARRIVING -> CURRENT    the session's move to this broker is complete
     * CURRENT  -> REMNANT    the session goes on elsewhere, and will read what is left here
     * CURRENT or REMNANT -> DISCARDED    the session has ended
     * </pre>
     *
     * An arriving backlog is not in the journal. A remnant is deleted once it has been read, and a discarded backlog once
     * its remnants are gone and its shared subscriptions have their messages back.
     */
    public enum State {
        ARRIVING,
        CURRENT,
        REMNANT,
        DISCARDED
    }

    final SessionShard shard;
    final long id;
    final List<FeedSpan> spans = new ArrayList<>(1);
    long floor;
    Cursor cursor = Cursor.START;

    @Nullable
    RuledMessages ruled;

    @Nullable
    BacklogSender sender;

    /** How many {@link StoredAudience}s the session is in. */
    int audiences;

    /** Set if it is in one, and has been in no other meanwhile. */
    StoredAudience.@Nullable Member onlyMembership;

    boolean unsaved;

    private Entries.SessionEntry session;
    private long countOffset;
    private long bytesOffset;
    private int endedSpans;
    private Map<Long, Entries.Received> received = Map.of();

    Backlog(SessionShard shard, long id, Entries.SessionEntry session) {
        this.shard = shard;
        this.id = id;
        this.session = session;
    }

    public SessionShard shard() {
        return shard;
    }

    public Entries.SessionEntry session() {
        return session;
    }

    public @Nullable BacklogSender sender() {
        return sender;
    }

    public List<FeedSpan> openSpans() {
        return spans.stream().filter(span -> span.last == FeedSpan.OPEN).toList();
    }

    /** The QoS 2 publishes that the client has not released, by their keys. */
    public Map<Long, Entries.Received> received() {
        return received;
    }

    /** About how many messages wait for the session, in its remnants too. One that two filters match counts twice. */
    public long count() {
        return ownCount()
                + cursor.earlier().stream().mapToLong(Cursor.Part::count).sum();
    }

    public long bytes() {
        return ownBytes()
                + cursor.earlier().stream().mapToLong(Cursor.Part::bytes).sum();
    }

    public void update(Entries.SessionEntry next) {
        assert next.state().compareTo(session.state()) >= 0 : "a backlog never goes back";
        session = next;
        if (isSaved()) {
            shard.store.put(id, session);
        }
    }

    /** From now on the subscription takes every message that the shard stores for its filter and options. */
    public FeedSpan subscribe(SubscribeOptions options) {
        Feed feed = options.qos() == 0 || options.filter().shared() ? null : shard.feedOf(options.feedName());
        FeedSpan span = new FeedSpan(
                this,
                shard.newKey(),
                new Entries.SpanEntry(
                        id,
                        options,
                        feed == null ? FeedSpan.NO_FEED : feed.id,
                        shard.store.nextSequence(),
                        FeedSpan.OPEN,
                        Optional.empty()));
        add(span, feed);
        if (feed != null) {
            adjust(-feed.count, -feed.bytes);
        }
        save(span);
        return span;
    }

    /** The messages that it has taken so far are still delivered. */
    public void unsubscribe(FeedSpan span) {
        span.last = span.lastMessage();
        Feed feed = span.feed;
        if (feed != null) {
            adjust(feed.count, feed.bytes);
            shard.leave(feed, span);
            span.feed = null;
        }
        endedSpans++;
        if (span.last < Math.max(span.first, floor)) {
            remove(span);
        } else {
            save(span);
        }
    }

    public void setRetainedAfter(FeedSpan span, @Nullable String topic) {
        if (!Objects.equals(topic, span.retainedAfter)) {
            span.retainedAfter = topic;
            save(span);
        }
    }

    /** Stores a message for this session alone, whether or not there is room. */
    public void append(InternalMessage message, DeliveryOptions options) {
        long sequence = shard.append(LogRecord.LOCAL, List.of(shard.ownFeed(id)), 0, options, message);
        if (sender != null) {
            sender.offer(sequence, message, options, false);
        }
    }

    /** Returns the entry's key. Pass 0 for a new one. */
    public long putReceived(long key, Entries.Received entry) {
        long kept = key == 0 ? shard.newKey() : key;
        restoreReceived(kept, entry);
        shard.store.put(kept, new Entries.ReceivedEntry(id, entry));
        return kept;
    }

    public void deleteReceived(long key) {
        if (received.containsKey(key)) {
            received.remove(key);
            shard.store.delete(Entries.ReceivedEntry.class, key);
        }
    }

    /** The cursor for the broker that the session moves to. This backlog goes on taking messages until it is closed. */
    public Cursor export(Map<Long, Long> cut) {
        return cursor.leaving(asRemnant(), cut);
    }

    /** Ends a move here. The messages that it has collected up to the cut are the old broker's. */
    public void arrived(Entries.SessionEntry entry, Cursor exported, Map<Long, Long> cut) {
        cursor = exported.arrived(cut, shard.store.nextSequence());
        session = entry;
        saveAll();
    }

    Cursor.Remnant asRemnant() {
        return new Cursor.Remnant(
                new Cursor.Address(shard.store.id(), id), session.epoch(), floor, ownCount(), ownBytes());
    }

    long ownCount() {
        return Math.max(0, countOffset + sumOfFeeds(feed -> feed.count)) + (ruled == null ? 0 : ruled.size());
    }

    long ownBytes() {
        return Math.max(0, bytesOffset + sumOfFeeds(feed -> feed.bytes)) + (ruled == null ? 0 : ruled.bytes());
    }

    /** Says how many messages are left, where that is known better than the counts of the feeds tell. */
    void recount(long count, long bytes) {
        adjust(
                count - countOffset - sumOfFeeds(feed -> feed.count),
                bytes - bytesOffset - sumOfFeeds(feed -> feed.bytes));
    }

    /** The client has finished with some messages. The next checkpoint saves that. */
    void taken(int count, long bytes) {
        countOffset -= count;
        bytesOffset -= bytes;
    }

    private void adjust(long count, long bytes) {
        countOffset += count;
        bytesOffset += bytes;
        shard.progressed(this);
    }

    /** No message before {@code next} is needed any more. */
    void raiseFloor(long next) {
        if (next > floor) {
            floor = next;
            shard.store.released();
            if (ruled != null) {
                ruled.removeBefore(floor);
            }
            if (endedSpans > 0) {
                spans.stream().filter(span -> span.last < floor).toList().forEach(this::remove);
            }
        }
        shard.progressed(this);
    }

    /** Adds the stretches of the log that hold its messages from {@code from} on. */
    void select(long from, List<Selection.Range> ranges, LongStream.Builder singles) {
        for (FeedSpan span : spans) {
            if (span.lastMessage() >= Math.max(span.first, from)) {
                ranges.add(new Selection.Range(span.feedId, Math.max(span.first, from), span.lastMessage()));
            }
        }
        Feed own = shard.findFeed(id);
        if (own != null && own.lastSequence >= from) {
            ranges.add(new Selection.Range(id, from, own.lastSequence));
        }
        if (ruled != null) {
            ruled.sequencesFrom(from).forEach(singles);
        }
    }

    Selection selectFrom(long from) {
        List<Selection.Range> ranges = new ArrayList<>();
        LongStream.Builder singles = LongStream.builder();
        select(Math.max(from, floor), ranges, singles);
        return new Selection(ranges, singles.build());
    }

    boolean isRead() {
        return selectFrom(floor).ceiling(floor) == Long.MAX_VALUE;
    }

    /** Takes no more messages, and gives up what only a current session has. */
    void close(State next) {
        openSpans().forEach(this::unsubscribe);
        List.copyOf(received.keySet()).forEach(this::deleteReceived);
        update(session.in(next));
    }

    /** Takes it out of the shard. Where the shard has closed, this writes nothing. */
    void delete() {
        openSpans().forEach(this::unsubscribe);
        List.copyOf(received.keySet()).forEach(this::deleteReceived);
        raiseFloor(Long.MAX_VALUE);
        shard.remove(this);
    }

    void add(FeedSpan span, @Nullable Feed feed) {
        span.placeInBacklog = spans.size();
        spans.add(span);
        shard.spanCount++;
        endedSpans += span.last == FeedSpan.OPEN ? 0 : 1;
        if (feed != null) {
            span.feed = feed;
            feed.add(span);
        }
    }

    RuledMessages ruled() {
        if (ruled == null) {
            ruled = new RuledMessages(shard);
        }
        return ruled;
    }

    void restore(Entries.ProgressEntry progress) {
        floor = progress.floor();
        countOffset = progress.countOffset();
        bytesOffset = progress.bytesOffset();
        cursor = progress.cursor();
    }

    void restoreReceived(long key, Entries.Received entry) {
        if (received.isEmpty()) {
            received = new LinkedHashMap<>();
        }
        received.put(key, entry);
    }

    void saveProgress() {
        if (isSaved()) {
            shard.store.put(id, new Entries.ProgressEntry(floor, countOffset, bytesOffset, cursor));
        }
    }

    void saveAll() {
        if (isSaved()) {
            shard.store.put(id, session);
            saveProgress();
            spans.forEach(this::save);
            received.forEach((key, entry) -> shard.store.put(key, new Entries.ReceivedEntry(id, entry)));
            if (ruled != null) {
                ruled.saveAll();
            }
        }
    }

    private boolean isSaved() {
        return session.state() != State.ARRIVING && shard.holds(this);
    }

    private long sumOfFeeds(ToLongFunction<Feed> total) {
        Feed own = shard.findFeed(id);
        long sum = own == null ? 0 : total.applyAsLong(own);
        for (FeedSpan span : spans) {
            sum += span.feed == null ? 0 : total.applyAsLong(span.feed);
        }
        return sum;
    }

    private void save(FeedSpan span) {
        if (isSaved()) {
            shard.store.put(span.key, span.entry());
        }
    }

    private void remove(FeedSpan span) {
        FeedSpan last = spans.remove(spans.size() - 1);
        if (last != span) {
            last.placeInBacklog = span.placeInBacklog;
            spans.set(last.placeInBacklog, last);
        }
        endedSpans--;
        shard.spanCount--;
        shard.store.delete(Entries.SpanEntry.class, span.key);
    }
}
