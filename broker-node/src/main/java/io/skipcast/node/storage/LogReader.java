package io.skipcast.node.storage;

import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.IndexCache;
import io.skipcast.node.storage.log.LogSnapshot;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.ReadFaults;
import io.skipcast.node.storage.log.Selection;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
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

    private final Mender mender;
    private final Retries retries;
    private final Stats stats;
    private final IndexCache indexes;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private int open;

    LogReader(Disk disk, Mender mender, Retries retries, Stats stats, long cacheBytes) {
        this.disk = disk;

        this.mender = mender;
        this.retries = retries;
        this.stats = stats;
        indexes = new IndexCache(cacheBytes);
    }

    void read(Shard shard, Request request, Consumer<LogSnapshot.Page> done) {
        read(shard, request, shard.nextSequence(), done);
    }

    /** Nothing from {@code end} on is read, however often the read has to be made. */
    private void read(Shard shard, Request request, long end, Consumer<LogSnapshot.Page> done) {
        LogSnapshot log = shard.snapshot().upTo(end);
        Manifest manifest = shard.manifest();
        Consumer<LogSnapshot.Page> finish = page -> {
            open--;
            startWaiting();
            if (shard.closed()) {
                return;
            }
            Runnable again = () -> {
                if (!shard.closed()) {
                    read(shard, request, end, done);
                }
            };
            if (page.faults().files().isEmpty()) {
                done.accept(page);
            } else if (shard.manifest() != manifest) {
                // A sweep may have deleted the file.
                again.run();
            } else {
                recover(shard, page.faults(), again, () -> done.accept(page));
            }
        };
        shard.whenStored(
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

    /** Messages are skipped only when they are damaged, and the other copy has had its time to return. */
    private void recover(Shard shard, ReadFaults faults, Runnable again, Runnable skip) {
        Optional<String> hopeful = faults.files().stream()
                .filter(file -> !mender.isGivenUp(shard.copy, file))
                .findFirst();
        String file = hopeful.orElse(faults.files().get(0));
        mender.mend(shard.copy, file, faults.cause(), mended -> {
            if (mended) {
                again.run();
            } else if (faults.mayPass() || hopeful.isPresent()) {
                retries.afterPause(again);
            } else if (!shard.closed()) {
                stats.add(Drop.DAMAGED, faults.files().size());
                LOG.error(
                        "{} messages are lost: {} is damaged, and no other broker has a sound copy",
                        faults.files().size(),
                        shard.copy.path(file));
                skip.run();
            }
        });
    }

    private void startWaiting() {
        while (open < MAX_OPEN_READS && !waiting.isEmpty()) {
            open++;
            waiting.removeFirst().run();
        }
    }
}
