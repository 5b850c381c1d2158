package io.skipcast.node.storage;

import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.rpc.ViewScope;
import io.skipcast.node.storage.log.DamagedFileException;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.Manifest;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sends standbys the closed files that they lack, while new writes reach them as they are made. A standby that lacks
 * little, or that was up to date before, is filled before the view serves. The rest follow in the background, one chunk
 * at a time, so that live writes never wait behind much.
 */
final class Backfill {
    private static final int CHUNK_BYTES = 256 << 10;

    private final Peers peers;
    private final Disk disk;
    private final WriteQueue queue;
    private final DiskSpace space;
    private final Mender mender;
    private final Retries retries;
    private final long littleBytes;
    private final ViewLocal<Deque<Job>> background;

    private static final class Job {
        final Shard shard;
        final long standby;
        /** Each with the bytes that the standby has. */
        final Deque<Manifest.FileRef> lacking;

        boolean busy;

        Job(Shard shard, long standby, List<Manifest.FileRef> lacking) {
            this.shard = shard;
            this.standby = standby;
            this.lacking = new ArrayDeque<>(lacking);
        }
    }

    Backfill(
            Peers peers,
            Disk disk,
            WriteQueue queue,
            DiskSpace space,
            Mender mender,
            Retries retries,
            long littleBytes) {
        this.peers = peers;
        this.disk = disk;
        this.queue = queue;
        this.space = space;
        this.mender = mender;
        this.retries = retries;
        this.littleBytes = Math.min(littleBytes, CHUNK_BYTES);
        background = new ViewLocal<>(peers, ArrayDeque::new);
    }

    /** Makes a standby follow a shard from its latest manifest on. A new view cancels {@code following}. */
    void start(Shard shard, long standby, boolean upToDate, Runnable following) {
        Manifest manifest = shard.manifest();
        shard.addStandby(standby);
        peers.ask(
                standby,
                new Standby.Follow(manifest),
                (Standby.Lacking lacking) -> queue.afterAll(peers.inThisView(() -> {
                    Job job = new Job(shard, standby, lacking.files());
                    long lackingBytes = lacking.files().stream()
                            .mapToLong(file -> shard.closedLength(file.name()) - file.bytes())
                            .sum();
                    if (upToDate || lackingBytes <= littleBytes) {
                        fillAtOnce(job, following);
                    } else {
                        background.get().add(job);
                        following.run();
                    }
                })));
    }

    /** Goes on with the first standby that has room. */
    void advance() {
        Deque<Job> jobs = background.get();
        if (jobs.stream().noneMatch(job -> job.busy)) {
            jobs.stream()
                    .filter(job -> space.of(job.standby) == DiskSpace.Room.PLENTY)
                    .findFirst()
                    .ifPresent(job -> {
                        job.busy = true;
                        sendChunk(
                                job,
                                () -> {
                                    job.busy = false;
                                    advance();
                                },
                                () -> {
                                    jobs.remove(job);
                                    advance();
                                });
                    });
        }
    }

    private void fillAtOnce(Job job, Runnable filled) {
        sendChunk(job, () -> fillAtOnce(job, filled), filled);
    }

    /** {@code ended} runs when the standby is filled, or when a file cannot be read and the job is put off. */
    private void sendChunk(Job job, Runnable sent, Runnable ended) {
        // A file that has left the manifest meanwhile is not needed.
        while (!job.lacking.isEmpty()
                && job.lacking.getFirst().bytes()
                        >= job.shard.closedLength(job.lacking.getFirst().name())) {
            job.lacking.removeFirst();
        }
        if (job.lacking.isEmpty()) {
            job.shard.standbyFilled(job.standby);
            ended.run();
            return;
        }
        Manifest.FileRef had = job.lacking.removeFirst();
        int length = (int) Math.min(CHUNK_BYTES, job.shard.closedLength(had.name()) - had.bytes());
        job.lacking.addFirst(new Manifest.FileRef(had.name(), had.bytes() + length));
        ViewScope view = peers.view();
        Consumer<byte[]> send = bytes -> view.guard(() -> {
                    if (job.shard.closedLength(had.name()) == 0) {
                        sent.run();
                        return;
                    }
                    // What is missing goes as zeros. They fail their checksum there as they would here, and the
                    // rest is saved.
                    FileWrite write = new FileWrite(had.name(), had.bytes(), Arrays.copyOf(bytes, length));
                    peers.ask(
                            job.standby,
                            new Standby.Append(List.of(new Standby.ShardWrites(job.shard.id(), List.of(write)))),
                            (Peers.Done done) -> sent.run());
                })
                .run();
        disk.submit(
                Disk.Queue.HOUSEKEEPING,
                files -> files.read(job.shard.copy.path(had.name()), had.bytes(), length),
                send,
                failure -> {
                    if (failure instanceof DamagedFileException) {
                        send.accept(new byte[0]);
                    } else {
                        view.guard(() -> putOff(job, had, failure, ended)).run();
                    }
                });
    }

    /** The standby does not count as filled meanwhile, and the view does not wait for it. */
    private void putOff(Job job, Manifest.FileRef had, IOException failure, Runnable ended) {
        job.lacking.removeFirst();
        job.lacking.addFirst(had);
        mender.mend(job.shard.copy, had.name(), String.valueOf(failure.getMessage()), mended -> {});
        retries.afterPause(peers.inThisView(() -> {
            job.busy = false;
            background.get().add(job);
        }));
        ended.run();
    }
}
