package io.skipcast.broker.internal.hazelcast;

import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.storage.Volume;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This broker's journal in Hazelcast. A write counts once two members hold it, or this member is the only one. */
final class ReplicaVolume implements Volume {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaVolume.class);
    private static final long RETRY_MILLIS = 20;
    private static final long NONE = -1;

    private final JournalMap map;
    private final ChunkCipher cipher;
    private final Roster roster;
    private final Executor core;
    private final long patienceNanos;
    private final Worker writer = new Worker("skipcast-replica-writer");
    private volatile Runnable lostListener = () -> {};
    private volatile long firstNeeded;
    private long trimmedBelow;

    // These belong to the writer's thread.
    private long firstWritten = NONE;
    private long checkedAtChanges;
    private boolean failing;

    /** A write is repeated for up to {@code patience} before it fails, so that a failover is a pause and no error. */
    ReplicaVolume(JournalMap map, ChunkCipher cipher, Roster roster, Executor core, Duration patience) {
        this.map = map;
        this.cipher = cipher;
        this.roster = roster;
        this.core = core;
        this.patienceNanos = patience.toNanos();
    }

    void whenLost(Runnable listener) {
        lostListener = listener;
    }

    @Override
    public void write(long number, byte[] chunk, Consumer<Boolean> done) {
        long deadline = System.nanoTime() + patienceNanos;
        writer.run(() -> attempt(number, chunk, deadline, done));
    }

    @Override
    public void trim(long firstNeeded) {
        this.firstNeeded = firstNeeded;
    }

    /** Removes what was trimmed since the last call. It blocks, and is for one thread other than the writer's. */
    void removeTrimmed() {
        long below = firstNeeded;
        if (below > trimmedBelow) {
            map.removeBelow(below);
            trimmedBelow = below;
        }
    }

    /** Looks for a loss even though nothing is being written. */
    void checkSoon() {
        writer.run(() -> {
            try {
                checkForLoss();
            } catch (RuntimeException e) {
                LOG.debug("Cannot check the replica yet", e);
                writer.runAfter(10 * RETRY_MILLIS, this::checkSoon);
            }
        });
    }

    void reportLoss() {
        core.execute(lostListener);
    }

    void close() {
        writer.abort();
    }

    private void attempt(long number, byte[] chunk, long deadline, Consumer<Boolean> done) {
        String failure = tryWrite(number, chunk);
        if (failure != null && deadline - System.nanoTime() > 0) {
            writer.runAfter(RETRY_MILLIS, () -> attempt(number, chunk, deadline, done));
            return;
        }
        if (failure != null && !failing) {
            LOG.error(
                    "Cannot write to the replica: {}. What must be stored is refused until a write succeeds", failure);
        } else if (failure == null && failing) {
            LOG.info("Writes to the replica succeed again");
        }
        failing = failure != null;
        core.execute(() -> done.accept(failure == null));
    }

    /** Returns why the write failed, or null. Any change of members or loss is queued for the core before it returns. */
    private @Nullable String tryWrite(long number, byte[] chunk) {
        try {
            map.set(number, cipher.seal(number, chunk));
            if (firstWritten == NONE) {
                firstWritten = number;
            }
            boolean backedUp = map.hasBackup();
            checkForLoss();
            return backedUp || roster.isAlone() ? null : "no second member holds a copy";
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.debug("A write to the replica failed", e);
            return e.toString();
        }
    }

    /**
     * Hazelcast's own notice of a lost partition comes late, or never. A partition is lost whole and only with members,
     * so after each change of members it is enough to look for the oldest chunk that should be there.
     */
    private void checkForLoss() {
        long changes = roster.refresh();
        if (changes != checkedAtChanges && firstWritten != NONE && !holdsOldestChunk()) {
            LOG.error("The replica of this broker's state was lost with other members. It is being written again");
            firstWritten = NONE;
            reportLoss();
        }
        checkedAtChanges = changes;
    }

    private boolean holdsOldestChunk() {
        long oldest = Math.max(firstWritten, firstNeeded);
        return map.contains(oldest) || (firstNeeded > oldest && holdsOldestChunk());
    }
}
