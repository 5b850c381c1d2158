package io.skipcast.node.migration;

import io.skipcast.node.backlog.Entries;
import io.skipcast.node.backlog.FeedSpan;
import io.skipcast.node.membership.StoredView;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.retained.RetainedEntry;
import io.skipcast.node.storage.ViewFile;
import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.plan.ShardTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Writes the state of a format 1 journal as two shards: its sessions, and its retained messages. The first view gives them
 * standbys, and sorts the retained messages into their slots. It blocks.
 */
public final class Format1Migration {
    private Format1Migration() {}

    /** {@code files} must be empty, and {@code journal} is emptied. */
    public static void run(NavigableMap<Long, byte[]> journal, String brokerName, FileStore files) throws IOException {
        Format1State state = new Format1State(journal);
        long clusterId = state.view.map(StoredView::clusterId).orElse(0L);
        long writer = state.view.map(StoredView::memberId).orElse(0L);
        writeSessions(
                state,
                new NewShard(
                        files,
                        new Manifest.Identity(
                                clusterId,
                                shardId(writer, Manifest.Identity.SESSIONS),
                                Manifest.Identity.SESSIONS,
                                brokerName)));
        writeRetained(
                state,
                new NewShard(
                        files,
                        new Manifest.Identity(
                                clusterId,
                                shardId(writer, Manifest.Identity.UNSORTED),
                                Manifest.Identity.UNSORTED,
                                "")));
        if (state.view.isPresent()) {
            // Clients may have deleted or replaced what is in the directory of a broker that the cluster went on
            // without.
            List<ShardTable.Retired> outdated = state.adopted.stream()
                    .filter(gone -> gone != writer)
                    .flatMap(gone -> Stream.of(Manifest.Identity.SESSIONS, Manifest.Identity.UNSORTED)
                            .map(slot -> new ShardTable.Retired(shardId(gone, slot), 0)))
                    .toList();
            new ViewFile(List.of())
                    .replace(new ViewFile.Contents(
                            state.view.get(), Optional.of(new ShardTable(clusterId, 0, 0, List.of(), outdated))))
                    .run(files);
        }
    }

    private static void writeSessions(Format1State state, NewShard shard) throws IOException {
        Format1Queues.write(state, shard);
        for (Map.Entry<Long, Entries.SessionEntry> session : state.sessions.entrySet()) {
            shard.put(session.getKey(), session.getValue());
        }
        long lastSession = state.sessions.keySet().stream()
                .mapToLong(Long::longValue)
                .max()
                .orElse(0);
        Map<String, Long> feeds = new HashMap<>();
        for (Map.Entry<Long, SubscribeOptions> subscription : state.subscriptions) {
            SubscribeOptions options = subscription.getValue();
            long feed = options.qos() == 0 || options.filter().shared()
                    ? FeedSpan.NO_FEED
                    : feeds.computeIfAbsent(options.filter().pattern(), pattern -> lastSession + 1 + feeds.size());
            shard.add(new Entries.SpanEntry(
                    subscription.getKey(), options, feed, shard.nextSequence(), FeedSpan.OPEN, Optional.empty()));
        }
        for (Entries.ReceivedEntry received : state.received) {
            shard.add(received);
        }
        for (Entries.WillEntry will : state.wills) {
            shard.add(will);
        }
        shard.put(0, new Entries.SeenEntry(state.seenByAll(), Map.of()));
        shard.finish();
    }

    private static void writeRetained(Format1State state, NewShard shard) throws IOException {
        for (Format1State.Retained retained : state.retained) {
            InternalMessage message = retained.message();
            shard.put(
                    shard.append(LogRecord.NO_FEEDS, null, message),
                    new RetainedEntry(
                            message.topic(),
                            message.weight(),
                            message.expiresAtMillis(),
                            retained.storedAtMillis(),
                            ""));
        }
        shard.finish();
    }

    /** Any broker can work out the ids of another's shards. */
    private static long shardId(long writer, int slot) {
        return new SplittableRandom(2 * writer + slot).nextLong() | 1;
    }
}
