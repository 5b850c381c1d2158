package io.skipcast.node.backlog;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.LogSnapshot;
import io.skipcast.node.storage.log.Selection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads backlogs for a backup without moving their cursors, and fills new ones from it. It takes many sessions at once,
 * so that a message which they share is read and stored once.
 */
public final class BacklogCopies {
    private static final int PAGE_COUNT = 2_048;
    private static final long PAGE_BYTES = 512 << 10;

    /** A page also ends once it has this many pairs of a message and a session. */
    private static final int PAGE_DELIVERIES = 20_000;

    /** Asks for the sequence number that each session shard has got to. */
    @Tag(63)
    public record AskEnds() implements Peers.Request<Ends> {}

    public record Ends(Map<Long, Long> byShardId) {}

    /** Asks for what waits in some backlogs of one shard. The keys of {@code parts} are the sessions' places in their group. */
    @Tag(64)
    public record Read(long shardId, Map<Integer, Cursor.Part> parts, long from, long until)
            implements Peers.Request<Page> {}

    /** {@code next} is empty on the last. */
    public record Page(List<QueuedMessage> messages, Optional<Long> next) {}

    /** One session's place in one backlog. {@code ruled} is a copy, since a rule may drop those while the disk is read. */
    private record Reader(
            int session,
            Backlog backlog,
            PartReader place,
            Set<Long> unfinished,
            Map<Long, List<FeedSpan>> spans,
            Map<Long, DeliveryOptions> ruled) {
        static Reader of(int session, Backlog backlog, Cursor.Part part) {
            return new Reader(
                    session,
                    backlog,
                    new PartReader(part),
                    part.unacknowledged().stream()
                            .filter(sent -> sent.stage() != Cursor.Stage.RELEASED)
                            .map(Cursor.Unacknowledged::sequence)
                            .collect(Collectors.toSet()),
                    backlog.spans.stream().collect(Collectors.groupingBy(span -> span.feedId)),
                    backlog.ruled == null ? Map.of() : backlog.ruled.optionsBySequence());
        }

        @Nullable
        DeliveryOptions optionsIfOwed(LogRecord record) {
            boolean owed = record.sequence() >= backlog.floor
                    && (record.sequence() >= place.next || unfinished.contains(record.sequence()))
                    && place.admits(record.id());
            if (!owed) {
                return null;
            }
            return record.feeds().length == 0
                    ? ruled.get(record.sequence())
                    : BacklogPage.optionsOf(record, backlog, spans);
        }
    }

    private final List<SessionShard> shards;
    private final Remnants remnants;

    BacklogCopies(Peers peers, List<SessionShard> shards, Remnants remnants) {
        this.shards = shards;
        this.remnants = remnants;
        peers.answer(AskEnds.class, Lane.CONTROL, Ends.class, (from, ask, reply) -> {
            Map<Long, Long> ends = new LinkedHashMap<>();
            shards.forEach(shard -> ends.put(shard.store.id(), shard.store.nextSequence()));
            reply.accept(new Ends(ends));
        });
        peers.answer(Read.class, Lane.PAYLOAD, Page.class, (from, read, reply) -> read(read, reply));
    }

    /** The session's cursor, in which its own backlog has an address too. */
    public static Cursor cursorOf(Backlog backlog) {
        Cursor.Part own = backlog.cursor.own();
        Cursor.Address address = new Cursor.Address(backlog.shard.store.id(), backlog.id);
        return new Cursor(
                backlog.cursor.earlier(),
                new Cursor.Part(address, own.epoch(), own.next(), own.inFlight(), own.cuts(), 0, 0),
                0);
    }

    /** The backlogs that a session has still to read, oldest first. */
    public static List<Cursor.Part> partsOf(Cursor cursor, List<Cursor.Remnant> remnants) {
        return PartReader.partsOf(cursor, remnants).stream()
                .filter(part -> part.equals(cursor.own())
                        || remnants.stream().anyMatch(left -> left.address().equals(part.address())))
                .toList();
    }

    /** The remnants of a client id on this broker, with the sessions that left them. */
    public Map<Cursor.Remnant, Entries.SessionEntry> remnantsOf(String clientId) {
        Map<Cursor.Remnant, Entries.SessionEntry> found = new LinkedHashMap<>();
        remnants.of(clientId).forEach(remnant -> found.put(remnant.asRemnant(), remnant.session()));
        return found;
    }

    /** Stores a message for a group of arriving backlogs, which are all in one shard. */
    public static void append(List<Backlog> group, QueuedMessage queued) {
        SessionShard shard = group.get(0).shard;
        for (QueuedMessage.Takers takers : queued.takers()) {
            List<Feed> feeds = takers.sessions().stream()
                    .map(session -> shard.ownFeed(group.get(session).id))
                    .toList();
            shard.append(LogRecord.LOCAL, feeds, 0, takers.options(), queued.message());
        }
    }

    /** Puts an arriving backlog into the journal, with all that was appended to it. */
    public static void complete(Backlog backlog, Entries.SessionEntry session) {
        backlog.update(session);
        backlog.saveAll();
    }

    private void read(Read read, Consumer<Page> reply) {
        SessionShard shard = shards.stream()
                .filter(each -> each.store.id() == read.shardId)
                .findFirst()
                .orElseThrow();
        List<Selection.Range> ranges = new ArrayList<>();
        LongStream.Builder singles = LongStream.builder();
        Map<Long, List<Reader>> byFeed = new HashMap<>();
        read.parts.forEach((session, part) -> {
            // One that is gone has been read to its end, or its session has ended.
            Backlog backlog = shard.backlogs.get(part.address().backlogId());
            if (backlog != null) {
                Reader reader = Reader.of(session, backlog, part);
                backlog.select(Math.max(read.from, backlog.floor), ranges, singles);
                feedsOf(reader)
                        .forEach(feed -> byFeed.computeIfAbsent(feed, none -> new ArrayList<>())
                                .add(reader));
            }
        });
        // Only feeds end at the backup's moment. A later message under a rule may have replaced one from before it.
        Selection selection = new Selection(
                ranges.stream()
                        .filter(range -> range.first() < read.until)
                        .map(range -> new Selection.Range(
                                range.feed(), range.first(), Math.min(range.last(), read.until - 1)))
                        .toList(),
                singles.build());
        long until = shard.store.nextSequence();
        if (selection.ceiling(read.from) >= until) {
            reply.accept(new Page(List.of(), Optional.empty()));
        } else {
            shard.store.read(
                    selection, read.from, PAGE_COUNT, PAGE_BYTES, page -> reply.accept(assign(page, until, byFeed)));
        }
    }

    /** A message under an overflow rule is in no feed, and is looked up under {@link FeedSpan#NO_FEED}. */
    private static Set<Long> feedsOf(Reader reader) {
        Set<Long> feeds = new HashSet<>(reader.spans.keySet());
        feeds.add(reader.backlog.id);
        if (reader.backlog.ruled != null) {
            feeds.add(FeedSpan.NO_FEED);
        }
        return feeds;
    }

    private static Page assign(LogSnapshot.Page page, long until, Map<Long, List<Reader>> byFeed) {
        List<QueuedMessage> messages = new ArrayList<>();
        long next = page.next();
        int deliveries = 0;
        for (LogRecord record : page.records()) {
            if (record.sequence() >= until || deliveries >= PAGE_DELIVERIES) {
                next = record.sequence();
                break;
            }
            Map<Integer, Reader> readers = new LinkedHashMap<>();
            for (long feed : record.feeds().length == 0 ? new long[] {FeedSpan.NO_FEED} : record.feeds()) {
                byFeed.getOrDefault(feed, List.of()).forEach(reader -> readers.put(reader.session, reader));
            }
            deliveries += readers.size();
            List<QueuedMessage.Takers> takers = takersOf(record, readers.values());
            if (!takers.isEmpty()) {
                messages.add(new QueuedMessage(record.message(), takers));
            }
        }
        return new Page(messages, next < until ? Optional.of(next) : Optional.empty());
    }

    private static List<QueuedMessage.Takers> takersOf(LogRecord record, Collection<Reader> readers) {
        Map<DeliveryOptions, List<Integer>> byOptions = new LinkedHashMap<>();
        for (Reader reader : readers) {
            DeliveryOptions options = reader.optionsIfOwed(record);
            if (options != null) {
                byOptions.computeIfAbsent(options, none -> new ArrayList<>()).add(reader.session);
            }
        }
        return byOptions.entrySet().stream()
                .map(each -> new QueuedMessage.Takers(each.getKey(), each.getValue()))
                .toList();
    }
}
