package io.skipcast.node.storage;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.Blocks;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mends a damaged file from another broker's copy. It also reads through all closed files, slowly, after a start and then
 * once a day, since damage to a standby's copy would otherwise show only when that copy is the last.
 */
final class Mender {
    private static final Logger LOG = LoggerFactory.getLogger(Mender.class);
    private static final int CHUNK_BYTES = 1 << 20;
    private static final long SCRUB_BYTES_PER_MILLI = 8 << 10;
    private static final long SCRUB_PERIOD_MILLIS = 24 * 3_600_000L;
    private static final long RETRY_MILLIS = 10_000;

    @Tag(54)
    record Fetch(Manifest.Identity shard, String file, long offset, int length) implements Peers.Request<Fetched> {}

    /** Empty if the broker does not have them. */
    record Fetched(byte[] bytes) {}

    private record Stored(Copy copy, String file) {}

    private final Peers peers;
    private final Disk disk;
    private final Copies copies;
    private final Clock clock;
    private final Stats stats;
    private final long absentWaitMillis;
    private final Map<Stored, List<Consumer<Boolean>>> mending = new HashMap<>();
    private final Map<Stored, Long> triedAtMillis = new HashMap<>();
    private final Map<Stored, Long> unsoundSinceMillis = new HashMap<>();
    private final Deque<Stored> toScrub = new ArrayDeque<>();
    private long nextRoundMillis = Long.MIN_VALUE;
    private long nextScrubMillis = Long.MIN_VALUE;

    Mender(Peers peers, Disk disk, Copies copies, Clock clock, Stats stats, long absentWaitMillis) {
        this.peers = peers;
        this.disk = disk;
        this.copies = copies;
        this.clock = clock;
        this.stats = stats;
        this.absentWaitMillis = absentWaitMillis;
        peers.answer(Fetch.class, Lane.REPLICATION, Fetched.class, (from, fetch, reply) -> {
            Copy copy = copies.find(fetch.shard);
            if (copy == null || copy.length(fetch.file) < fetch.offset + fetch.length) {
                reply.accept(new Fetched(new byte[0]));
            } else {
                disk.submit(
                        Disk.Queue.HOUSEKEEPING,
                        files -> new Fetched(files.read(copy.path(fetch.file), fetch.offset, fetch.length)),
                        reply,
                        failure -> reply.accept(new Fetched(new byte[0])));
            }
        });
    }

    /** Says whether the file is sound again. One that was tried a moment ago is not tried again. */
    void mend(Copy copy, String file, String cause, Consumer<Boolean> done) {
        Stored stored = new Stored(copy, file);
        triedAtMillis.values().removeIf(millis -> clock.millis() - millis > RETRY_MILLIS);
        List<Consumer<Boolean>> waiters = mending.get(stored);
        if (waiters != null) {
            waiters.add(done);
        } else if (triedAtMillis.containsKey(stored)) {
            done.accept(false);
        } else {
            mending.put(stored, new ArrayList<>(List.of(done)));
            peers.untilDone(finished ->
                    fetch(stored, new ArrayDeque<>(peers.others()), new WireWriter(), neededBytes(stored), sound -> {
                        finished.run();
                        replace(stored, cause, sound);
                    }));
        }
    }

    /** Whether a file has gone unmended for as long as the cluster waits for an absent copy. */
    boolean isGivenUp(Copy copy, String file) {
        Long sinceMillis = unsoundSinceMillis.get(new Stored(copy, file));
        return sinceMillis != null && clock.millis() - sinceMillis >= absentWaitMillis;
    }

    void scrub() {
        long now = clock.millis();
        if (now >= nextRoundMillis && toScrub.isEmpty()) {
            nextRoundMillis = now + SCRUB_PERIOD_MILLIS;
            unsoundSinceMillis.keySet().removeIf(stored -> neededBytes(stored) == 0);
            copies.all()
                    .forEach(copy -> Stream.ofNullable(copy.complete())
                            .flatMap(manifest -> manifest.closedFiles().stream())
                            .forEach(file -> toScrub.add(new Stored(copy, file.name()))));
        }
        long budget = SCRUB_BYTES_PER_MILLI * 50;
        long spent = 0;
        for (int count = 0; now >= nextScrubMillis && !toScrub.isEmpty() && spent < budget && count < 16; count++) {
            spent += check(toScrub.removeFirst());
        }
        nextScrubMillis = Math.max(nextScrubMillis, now + spent / SCRUB_BYTES_PER_MILLI);
    }

    private long check(Stored stored) {
        long length = neededBytes(stored);
        Consumer<Boolean> judge = sound -> {
            if (!sound && neededBytes(stored) > 0) {
                mend(stored.copy, stored.file, "it fails the daily check", mended -> {});
            }
        };
        if (length > 0) {
            disk.submit(
                    Disk.Queue.HOUSEKEEPING,
                    files -> Blocks.prefixBytes(files.read(stored.copy.path(stored.file), 0, (int) length)) == length,
                    judge,
                    failure -> judge.accept(false));
        }
        return length;
    }

    /** The length of a file that its copy still needs, or 0. */
    private long neededBytes(Stored stored) {
        Manifest manifest = copies.all().contains(stored.copy) ? stored.copy.complete() : null;
        if (manifest == null || stored.file.equals(manifest.openSegment())) {
            return manifest == null ? 0 : stored.copy.length(stored.file);
        }
        return manifest.closedFiles().stream()
                .filter(file -> file.name().equals(stored.file))
                .mapToLong(Manifest.FileRef::bytes)
                .findFirst()
                .orElse(0);
    }

    /** Gives the bytes of the first broker that has them all and sound, or none. */
    private void fetch(Stored stored, Deque<Long> brokers, WireWriter got, long length, Consumer<byte[]> done) {
        if (brokers.isEmpty() || length == 0) {
            done.accept(new byte[0]);
            return;
        }
        int wanted = (int) Math.min(CHUNK_BYTES, length - got.size());
        peers.ask(
                brokers.getFirst(),
                new Fetch(Objects.requireNonNull(stored.copy.identity()), stored.file, got.size(), wanted),
                (Fetched chunk) -> {
                    got.writeRaw(chunk.bytes, 0, chunk.bytes.length);
                    if (chunk.bytes.length == wanted && got.size() < length) {
                        fetch(stored, brokers, got, length, done);
                    } else if (Blocks.prefixBytes(got.toByteArray()) == length) {
                        done.accept(got.toByteArray());
                    } else {
                        brokers.removeFirst();
                        fetch(stored, brokers, new WireWriter(), length, done);
                    }
                });
    }

    private void replace(Stored stored, String cause, byte[] sound) {
        Consumer<Boolean> finish = mended -> {
            triedAtMillis.put(stored, clock.millis());
            Objects.requireNonNull(mending.remove(stored)).forEach(waiter -> waiter.accept(mended));
        };
        String path = stored.copy.path(stored.file);
        if (neededBytes(stored) == 0) {
            finish.accept(true);
        } else if (sound.length == 0) {
            LOG.error("Cannot read {}, and no other broker has a sound copy of it: {}", path, cause);
            unsoundSinceMillis.putIfAbsent(stored, clock.millis());
            finish.accept(false);
        } else {
            LOG.warn("{} is mended from another broker's copy: {}", path, cause);
            unsoundSinceMillis.remove(stored);
            stats.add(Count.FILES_MENDED, 1);
            copies.write(stored.copy, List.of(new FileWrite(stored.file, 0, sound)), () -> finish.accept(true));
        }
    }
}
