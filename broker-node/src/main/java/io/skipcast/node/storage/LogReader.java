package io.skipcast.node.storage;

import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.IndexCache;
import io.skipcast.node.storage.log.LogSnapshot;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.Selection;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads pages of the shards' logs off the node's thread, a few at a time, and has damaged files mended on the way. */
final class LogReader {
    private static final Logger LOG = LoggerFactory.getLogger(LogReader.class);
    /** Bounds the pages that are in memory while the node has yet to take them. */
    private static final int MAX_OPEN_READS = 16;

    record Request(Selection selection, long from, int maxCount, long maxBytes) {}

    private final Disk disk;
    private final Batches batches;
    private final Mender mender;
    private final Stats stats;
    private final IndexCache indexes;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private int open;

    LogReader(Disk disk, Batches batches, Mender mender, Stats stats, long cacheBytes) {
        this.disk = disk;
        this.batches = batches;
        this.mender = mender;
        this.stats = stats;
        indexes = new IndexCache(cacheBytes);
    }

    void read(Shard shard, Request request, Consumer<LogSnapshot.Page> done) {
        read(shard, request, shard.nextSequence(), true, done);
    }

    /** Nothing from {@code end} on is read, however often the read has to be made. */
    private void read(Shard shard, Request request, long end, boolean mayMend, Consumer<LogSnapshot.Page> done) {
        LogSnapshot log = shard.snapshot().upTo(end);
        Manifest manifest = shard.manifest();
        Consumer<LogSnapshot.Page> finish = page -> {
            open--;
            startWaiting();
            if (shard.closed()) {
                return;
            }
            if (page.damaged().isEmpty()) {
                done.accept(page);
            } else if (shard.manifest() != manifest) {
                // A sweep may have deleted the file.
                read(shard, request, end, mayMend, done);
            } else if (mayMend) {
                mender.mend(shard.copy, page.damaged().get(0), mended -> read(shard, request, end, mended, done));
            } else {
                stats.add(Drop.DAMAGED, page.damaged().size());
                LOG.error(
                        "{} messages are lost: {} is damaged, and no other broker has a sound copy",
                        page.damaged().size(),
                        shard.copy.path(page.damaged().get(0)));
                done.accept(page);
            }
        };
        batches.whenStored(
                () -> {
                    waiting.add(() -> disk.submit(
                            Disk.Queue.READS,
                            files -> log.read(
                                    files,
                                    indexes,
                                    request.selection,
                                    request.from,
                                    request.maxCount,
                                    request.maxBytes),
                            finish,
                            failure -> {
                                throw new UncheckedIOException(failure);
                            }));
                    startWaiting();
                },
                null);
    }

    private void startWaiting() {
        while (open < MAX_OPEN_READS && !waiting.isEmpty()) {
            open++;
            waiting.removeFirst().run();
        }
    }
}
