package io.skipcast.node.storage;

import io.skipcast.node.codec.Writable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A journal kept as a log of batches on one or more volumes. One batch is in flight while the next gathers, and its
 * chunks go to all the volumes in step. It has no thread or clock of its own, and calls back only from {@link #sync} and
 * from a volume's answer.
 */
public final class BatchJournal implements Journal {
    private static final long RETRY_MILLIS = 100;

    /** A put, or with no value a delete. */
    private record Change(long key, @Nullable Writable value) {}

    private record Waiter(long version, Consumer<Boolean> done) {}

    private final JournalOptions options;
    private final List<Volume> volumes;
    private final ChunkLog log;
    private SortedMap<Long, byte[]> recovered;

    /** Changes reach the log only when their turn ends, so a batch that is not held may start at any moment. */
    private final List<Change> turn = new ArrayList<>();

    private final Deque<Waiter> waiters = new ArrayDeque<>();

    /** Versions count the turns that changed something. */
    private long endedVersion;

    private long durableVersion;
    private boolean rewriteWanted;

    /** A hold lasts until the end of the turn that lifts it, because only then does the log have all its changes. */
    private boolean held;

    private boolean holdWanted;
    private @Nullable Flight flight;
    private long nowMillis;

    /** {@code recovered} is what the first volume holds. Any other must be empty. */
    public BatchJournal(JournalOptions options, Recovered recovered, List<Volume> volumes) {
        if (volumes.isEmpty()) {
            throw new IllegalArgumentException("a journal needs a volume");
        }
        this.options = options;
        this.volumes = List.copyOf(volumes);
        this.log = new ChunkLog(options, recovered.nextChunk());
        this.recovered = recovered.entries();
    }

    @Override
    public SortedMap<Long, byte[]> takeRecovered() {
        SortedMap<Long, byte[]> taken = recovered;
        recovered = new TreeMap<>();
        return taken;
    }

    @Override
    public void setRecoveredAside() {
        volumes.get(0).setAside();
    }

    @Override
    public void put(long key, Writable value) {
        turn.add(new Change(key, value));
    }

    @Override
    public void delete(long key) {
        if (!turn.isEmpty() || log.contains(key)) {
            turn.add(new Change(key, null));
        }
    }

    @Override
    public void sync(Consumer<Boolean> done) {
        long version = turn.isEmpty() ? endedVersion : endedVersion + 1;
        if (waiters.isEmpty() && isDurable(version)) {
            done.accept(true);
        } else {
            waiters.add(new Waiter(version, done));
        }
    }

    @Override
    public boolean hasRoom() {
        return (flight == null || !flight.failing) && log.liveBytes() < options.limitBytes();
    }

    @Override
    public long pendingBytes() {
        return log.changedBytes() + (flight == null ? 0 : flight.changedBytes);
    }

    @Override
    public long storedBytes() {
        return log.liveBytes();
    }

    @Override
    public void endTurn() {
        if (!turn.isEmpty()) {
            for (Change change : turn) {
                if (change.value() == null) {
                    log.delete(change.key());
                } else {
                    log.put(change.key(), change.value());
                }
            }
            turn.clear();
            endedVersion++;
        }
        held = holdWanted;
        startBatchIfDue();
    }

    @Override
    public void holdBatches(boolean hold) {
        holdWanted = hold;
        held |= hold;
    }

    @Override
    public void tick(long nowMillis) {
        this.nowMillis = nowMillis;
        if (flight != null) {
            flight.retryIfDue();
        }
    }

    /** Writes every live entry again, for a volume that has lost chunks. No sync succeeds until that is done. */
    public void rewriteAll() {
        // Before the first batch there is nothing to lose, and an empty one would replace what was recovered.
        rewriteWanted = endedVersion > 0;
        startBatchIfDue();
    }

    private boolean isDurable(long version) {
        return version <= durableVersion && !rewriteWanted && (flight == null || !flight.rewritesAll);
    }

    private void startBatchIfDue() {
        if (flight != null || held) {
            return;
        }
        boolean awaited = !waiters.isEmpty() && endedVersion > durableVersion;
        if (awaited || rewriteWanted || log.changedBytes() > 0 || log.needsCleaning()) {
            flight = new Flight(rewriteWanted);
            rewriteWanted = false;
            flight.write(volumes);
        } else if (durableVersion > 0) {
            durableVersion = endedVersion;
        }
    }

    private void landed(Flight landed) {
        flight = null;
        durableVersion = landed.version;
        volumes.forEach(volume -> volume.trim(landed.batch.firstNeeded()));
        startBatchIfDue();
        while (!waiters.isEmpty() && isDurable(waiters.element().version())) {
            waiters.remove().done().accept(true);
        }
    }

    /** Those who ask again from their callback wait for the next attempt. */
    private void failWaiters() {
        for (int left = waiters.size(); left > 0; left--) {
            waiters.remove().done().accept(false);
        }
    }

    /** The batch that is being written. */
    private final class Flight {
        private final long version = endedVersion;
        private final long changedBytes = log.changedBytes();
        private final boolean rewritesAll;
        private final ChunkLog.Batch batch;
        private final List<Volume> failed = new ArrayList<>();
        private ChunkLog.Encoded chunk;
        private int unanswered;
        private boolean failing;
        private long failedAtMillis;

        Flight(boolean rewritesAll) {
            this.rewritesAll = rewritesAll;
            this.batch = log.nextBatch(rewritesAll);
            this.chunk = batch.nextChunk();
        }

        void write(List<Volume> targets) {
            unanswered += targets.size();
            for (Volume volume : targets) {
                volume.write(chunk.number(), chunk.bytes(), stored -> answered(volume, stored));
            }
        }

        void retryIfDue() {
            if (!failed.isEmpty() && nowMillis - failedAtMillis >= RETRY_MILLIS) {
                List<Volume> again = List.copyOf(failed);
                failed.clear();
                write(again);
            }
        }

        private void answered(Volume volume, boolean stored) {
            unanswered--;
            if (!stored) {
                failed.add(volume);
                failing = true;
                failedAtMillis = nowMillis;
                failWaiters();
            } else if (unanswered == 0 && failed.isEmpty()) {
                failing = false;
                if (chunk.endsBatch()) {
                    landed(this);
                } else {
                    chunk = batch.nextChunk();
                    write(volumes);
                }
            }
        }
    }
}
