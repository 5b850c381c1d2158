package io.skipcast.node.storage;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.storage.log.Blocks;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.ScannedCopy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The shards' directories on this broker's disk: it writes to them, forces them, and deletes what they no longer need. */
final class Copies {
    private static final Logger LOG = LoggerFactory.getLogger(Copies.class);
    private static final long MAX_MARK_MILLIS = 1_000;
    private static final long TICK_MILLIS = 50;

    private final Disk disk;
    private final WriteQueue queue;
    private final Clock clock;
    private final RandomGenerator random;
    private final long forceMillis;
    private final Consumer<String> onFatal;
    private final List<Copy> all = new ArrayList<>();
    private List<Runnable> awaitingForce = new ArrayList<>();
    private boolean forcing;
    private boolean awaited;
    private long forcingTicks;
    private long forcedAtMillis;

    private record Forced(Copy copy, ScannedCopy.Watermark mark, Manifest manifest) {}

    Copies(
            List<ScannedCopy> found,
            Disk disk,
            WriteQueue queue,
            Clock clock,
            RandomGenerator random,
            long forceMillis,
            Consumer<String> onFatal) {
        this.disk = disk;
        this.queue = queue;
        this.clock = clock;
        this.random = random;
        this.forceMillis = forceMillis;
        this.onFatal = onFatal;
        for (ScannedCopy scanned : found) {
            all.add(new Copy(scanned));
            if (!scanned.fault().isEmpty()) {
                LOG.error(
                        "The copy of a shard in {} is damaged, and cannot be used: {}",
                        scanned.directory(),
                        scanned.fault());
            } else if (scanned.tornBytes() > 0) {
                LOG.warn(
                        "The last {} bytes written in {} did not reach the disk before the broker or its machine stopped",
                        scanned.tornBytes(),
                        scanned.directory());
            }
        }
    }

    List<Copy> all() {
        return all;
    }

    @Nullable
    Copy find(Manifest.Identity shard) {
        return all.stream()
                .filter(copy -> shard.equals(copy.identity()))
                .findFirst()
                .orElse(null);
    }

    Copy create() {
        Copy copy = new Copy(HexFormat.of().toHexDigits(random.nextLong()));
        all.add(copy);
        return copy;
    }

    long bytes() {
        long bytes = queue.bytes();
        for (int i = 0; i < all.size(); i++) {
            bytes += all.get(i).bytes();
        }
        return bytes;
    }

    /** Tells {@code written} once the operating system has the writes, and the disk too if they are always forced. */
    void write(Copy copy, List<FileWrite> writes, Runnable written) {
        queue.add(
                files -> {
                    for (FileWrite write : writes) {
                        files.write(copy.path(write.file()), write.offset(), write.bytes());
                    }
                    return true;
                },
                writes.stream().mapToLong(write -> write.bytes().length).sum(),
                () -> {
                    writes.forEach(copy::wrote);
                    copy.findComplete();
                    if (forceMillis == StorageOptions.FORCE_ALWAYS) {
                        whenForced(written);
                    } else {
                        written.run();
                    }
                });
    }

    /** The manifests go first, so that a crash in the middle leaves nothing that looks like a shard. */
    void delete(Copy copy) {
        all.remove(copy);
        queue.add(
                files -> {
                    files.delete(copy.path(ScannedCopy.WATERMARK));
                    for (String file : files.list(copy.directory).keySet().stream()
                            .sorted(Comparator.comparing(name -> !name.endsWith(Manifest.SUFFIX)))
                            .toList()) {
                        files.delete(copy.path(file));
                    }
                    return true;
                },
                0,
                () -> {});
    }

    /** Runs an action once the writes that have finished would outlast a power loss, as far as the settings ask for that. */
    void whenForced(Runnable action) {
        awaitingForce.add(action);
    }

    /** For how long the current force has been running. It is counted in ticks, which leaves out pauses of this process. */
    long forcingMillis() {
        return forcingTicks * TICK_MILLIS;
    }

    /** A slow force holds nobody up until somebody waits for it. */
    void tick() {
        forcingTicks = forcing && (awaited || !awaitingForce.isEmpty()) ? forcingTicks + 1 : 0;
    }

    /** Starts a force if one is due. Call it at the end of each turn. */
    void forceIfDue() {
        if (forcing) {
            return;
        }
        long intervalMillis = forceMillis == StorageOptions.FORCE_ALWAYS || forceMillis == StorageOptions.FORCE_NEVER
                ? MAX_MARK_MILLIS
                : forceMillis;
        long sinceMillis = clock.millis() - forcedAtMillis;
        if (!awaitingForce.isEmpty()
                || sinceMillis >= intervalMillis
                || (sinceMillis >= MAX_MARK_MILLIS && all.stream().anyMatch(Copy::hasObsoleteFiles))) {
            force();
        }
    }

    private void force() {
        List<String> paths = new ArrayList<>();
        List<Forced> marks = new ArrayList<>();
        for (Copy copy : all) {
            if (forceMillis != StorageOptions.FORCE_NEVER) {
                copy.unforced.forEach(file -> paths.add(copy.path(file)));
            }
            copy.unforced.clear();
            ScannedCopy.Watermark mark = copy.unforcedMark();
            if (mark != null) {
                marks.add(new Forced(copy, mark, Objects.requireNonNull(copy.complete())));
            }
        }
        List<Runnable> waiters = awaitingForce;
        awaitingForce = new ArrayList<>();
        forcedAtMillis = clock.millis();
        awaited = !waiters.isEmpty();
        forcingTicks = 0;
        forcing = !paths.isEmpty() || !marks.isEmpty() || !waiters.isEmpty();
        if (forcing) {
            disk.submit(
                    Disk.Queue.FORCES,
                    files -> {
                        for (String path : paths) {
                            files.force(path);
                        }
                        return marks;
                    },
                    done -> {
                        forcing = false;
                        marks.stream().filter(each -> all.contains(each.copy)).forEach(this::mark);
                        waiters.forEach(Runnable::run);
                    },
                    this::forceFailed);
        }
    }

    private void mark(Forced forced) {
        Copy copy = forced.copy;
        List<String> obsolete = copy.forcedUpTo(forced.mark, forced.manifest);
        queue.add(
                files -> {
                    files.write(copy.path(ScannedCopy.WATERMARK), 0, Blocks.twice(forced.mark));
                    for (String file : obsolete) {
                        files.delete(copy.path(file));
                    }
                    return true;
                },
                0,
                () -> {});
    }

    /** The system may have dropped the pages that it could not write, and would report a second try as a success. */
    private void forceFailed(IOException failure) {
        onFatal.accept("The broker could not force its writes to the disk (" + failure
                + "), and cannot know which of them are there. Check the disk, and start the broker again.");
    }
}
