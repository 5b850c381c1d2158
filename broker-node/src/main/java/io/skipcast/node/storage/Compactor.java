package io.skipcast.node.storage;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.LogWriter;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.SegmentSweep;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gives back the space that one shard no longer needs, in its message log and in its journal. */
final class Compactor {
    private static final long SWEEP_MILLIS = 1_000;
    private static final long PRESSED_SWEEP_MILLIS = 200;
    private static final int MAX_JOURNAL_FILES = 16;

    private final Shard shard;
    private final Disk disk;
    private final Clock clock;
    private final Stats stats;
    private final long segmentBytes;

    // A round of sweeps goes through the whole log.
    private Map<String, Long> liveBytes = Map.of();
    private Map<String, Long> liveBytesOfRound = new HashMap<>();
    private long resumeAt;
    private long releasesSwept = -1;
    private long sequenceSwept;
    private long firstExpiryMillis = Long.MAX_VALUE;
    private boolean unsettled;
    private boolean sweeping;
    private long sweptAtMillis;

    private @Nullable Rewriting rewriting;
    private boolean rolledForRewriting;
    private long journalBytesRewritten;

    /** The journal's first {@code files} can go once {@code step} has put every entry again. */
    private record Rewriting(BooleanSupplier step, int files, long changes) {}

    Compactor(Shard shard, Disk disk, Clock clock, Stats stats, long segmentBytes) {
        this.shard = shard;
        this.disk = disk;
        this.clock = clock;
        this.stats = stats;
        this.segmentBytes = segmentBytes;
        journalBytesRewritten = shard.writer().journalBytes();
    }

    void tick(boolean pressed) {
        if (!shard.isRolling()) {
            cleanJournal();
            sweepIfDue(pressed);
        }
    }

    private void cleanJournal() {
        LogWriter writer = shard.writer();
        if (rewriting == null && !rolledForRewriting && isJournalWasteful(writer)) {
            // The roll ends this batch, so the steps, which begin at the next tick, all land in the files that stay.
            shard.roll(List.of());
            rolledForRewriting = true;
        } else if (rolledForRewriting) {
            rolledForRewriting = false;
            rewriting = new Rewriting(
                    shard.contents().rewriteEntries(), writer.manifest().state().size(), writer.changeCount());
        } else if (rewriting != null && rewriting.step.getAsBoolean()) {
            writer.dropJournalAtNextRoll(rewriting.files, rewriting.changes);
            shard.roll(List.of());
            rewriting = null;
            journalBytesRewritten = -1;
        }
    }

    private boolean isJournalWasteful(LogWriter writer) {
        long bytes = writer.journalBytes();
        journalBytesRewritten = journalBytesRewritten < 0 ? bytes : journalBytesRewritten;
        boolean mostlyDead =
                writer.changeCount() > 2 * shard.contents().entryCount() + 16 || bytes > 3 * journalBytesRewritten;
        return (mostlyDead && bytes > segmentBytes / 4)
                || writer.manifest().state().size() > MAX_JOURNAL_FILES + bytes / segmentBytes;
    }

    private void sweepIfDue(boolean pressed) {
        long now = clock.millis();
        if (sweeping || now - sweptAtMillis < (pressed || resumeAt != 0 ? PRESSED_SWEEP_MILLIS : SWEEP_MILLIS)) {
            return;
        }
        if (resumeAt == 0) {
            boolean worthwhile = unsettled
                    || shard.releases() != releasesSwept
                    || shard.nextSequence() != sequenceSwept
                    || clock.epochMillis() >= firstExpiryMillis;
            if (!worthwhile) {
                return;
            }
            releasesSwept = shard.releases();
            sequenceSwept = shard.nextSequence();
            unsettled = false;
            firstExpiryMillis = Long.MAX_VALUE;
            liveBytes = liveBytesOfRound;
            liveBytesOfRound = new HashMap<>();
        }
        sweeping = true;
        SegmentSweep sweep = new SegmentSweep(
                shard.snapshot(),
                shard.contents().live(),
                new SegmentSweep.Terms(segmentBytes, pressed, clock.epochMillis()),
                liveBytes);
        long from = resumeAt;
        shard.whenStored(
                () -> disk.submit(Disk.Queue.HOUSEKEEPING, files -> sweep.run(files, from), this::swept, failure -> {
                    throw new UncheckedIOException(failure);
                }),
                null);
    }

    private void swept(SegmentSweep.Result result) {
        sweeping = false;
        sweptAtMillis = clock.millis();
        resumeAt = result.resumeAt();
        unsettled |= result.unsettled();
        firstExpiryMillis = Math.min(firstExpiryMillis, result.firstExpiryMillis());
        liveBytesOfRound.putAll(result.liveBytes());
        stats.add(Drop.EXPIRED, shard.identity().slot() == Manifest.Identity.SESSIONS ? result.expired() : 0);
        if (!result.rewrites().isEmpty() || result.closeOpenSegment()) {
            shard.roll(result.rewrites());
        }
    }
}
