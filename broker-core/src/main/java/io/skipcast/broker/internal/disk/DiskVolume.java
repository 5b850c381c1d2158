package io.skipcast.broker.internal.disk;

import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.Volume;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The journal's local volume. One thread writes it, and another forces it to the disk, so that writes need not wait. */
public final class DiskVolume implements Volume, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DiskVolume.class);

    /** Space is reused only after a force, so a busy journal is forced early to keep its file small. */
    private static final long FORCE_AFTER_BYTES = 32L << 20;

    /** Roughly what the engine writes for a commit besides the chunk. */
    private static final int COMMIT_BYTES = 16 << 10;

    private final Path directory;
    private final String scheme;
    private final Fsync fsync;
    private final Executor core;
    private final Worker writer = new Worker("skipcast-disk");
    private final Worker forcer = new Worker("skipcast-fsync");
    private Recovered recovered;
    private volatile long firstNeeded;

    // These belong to the writer's thread.
    private @Nullable ChunkFile file;
    private @Nullable SetAside dueAside;
    private long unforcedBytes;
    private boolean forcing;
    private boolean failing;

    DiskVolume(Path directory, String scheme, Fsync fsync, Executor core) throws IOException {
        this.directory = directory;
        this.scheme = scheme;
        this.fsync = fsync;
        this.core = core;
        recovered = ChunkFile.recover(directory);
        try {
            file = new ChunkFile(directory, scheme, fsync);
        } catch (RuntimeException e) {
            throw new IOException("The data directory " + directory + " cannot be written: " + rootCause(e), e);
        }
        if (fsync.intervalMillis() > 0) {
            writer.runEvery(fsync.intervalMillis(), this::startForce);
        }
    }

    /** What the previous run left. Only the first call returns the entries, so that their memory can be freed. */
    public Recovered takeRecovered() {
        Recovered taken = recovered;
        recovered = new Recovered(new TreeMap<>(), taken.whole(), taken.nextChunk());
        return taken;
    }

    @Override
    public void write(long number, byte[] chunk, Consumer<Boolean> done) {
        writer.run(() -> {
            boolean stored = store(number, chunk);
            core.execute(() -> done.accept(stored));
        });
    }

    @Override
    public void trim(long firstNeeded) {
        this.firstNeeded = firstNeeded;
    }

    /** The next write does it, so that it is tried again as writes are, and no write can come first. */
    @Override
    public void setAside() {
        writer.run(() -> {
            closeFile();
            dueAside = new SetAside(directory);
        });
    }

    /** Ends the write in flight, forces everything to the disk and closes the file. It blocks. */
    @Override
    public void close() {
        forcer.finish();
        writer.run(this::closeFile);
        writer.finish();
    }

    private boolean store(long number, byte[] chunk) {
        Throwable failure = tryAppend(number, chunk);
        if (failure != null && !failing) {
            // Opening the file again frees the space of dead versions, which may be enough.
            failure = tryAppend(number, chunk);
        }
        if (failure != null && !failing) {
            LOG.error(
                    "Cannot write to {}: {}. What must be stored is refused until a write succeeds",
                    directory,
                    rootCause(failure));
        } else if (failure == null && failing) {
            LOG.info("Writes to {} succeed again", directory);
        }
        failing = failure != null;
        return !failing;
    }

    private @Nullable Throwable tryAppend(long number, byte[] chunk) {
        try {
            if (dueAside != null) {
                dueAside.run();
                dueAside = null;
            }
            if (file == null) {
                file = new ChunkFile(directory, scheme, fsync);
            }
            file.append(number, chunk, firstNeeded);
            unforcedBytes += chunk.length + COMMIT_BYTES;
            if (fsync.equals(Fsync.ALWAYS)) {
                file.force();
                file.reached(file.checkpoint());
            } else if (fsync.intervalMillis() > 0 && unforcedBytes >= FORCE_AFTER_BYTES) {
                startForce();
            }
            return null;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            abandonFile();
            return e;
        }
    }

    private void startForce() {
        ChunkFile target = file;
        if (forcing || target == null || target.isForced()) {
            return;
        }
        forcing = true;
        unforcedBytes = 0;
        ChunkFile.Checkpoint checkpoint = target.checkpoint();
        forcer.run(() -> {
            try {
                target.force();
                writer.run(() -> endForce(target, checkpoint, null));
            } catch (RuntimeException e) {
                writer.run(() -> endForce(target, checkpoint, e));
            }
        });
    }

    private void endForce(ChunkFile target, ChunkFile.Checkpoint checkpoint, @Nullable RuntimeException failure) {
        forcing = false;
        if (target != file) {
            return;
        }
        try {
            if (failure != null) {
                throw failure;
            }
            target.reached(checkpoint);
        } catch (IOException | RuntimeException e) {
            LOG.error("Cannot force {} to the disk: {}", directory, rootCause(e));
            abandonFile();
        }
    }

    private void closeFile() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot close the journal in {} cleanly: {}", directory, rootCause(e));
        } finally {
            abandonFile();
        }
    }

    private void abandonFile() {
        if (file != null) {
            file.abandon();
            file = null;
        }
    }

    private static String rootCause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause != null ? rootCause(cause) : Objects.toString(failure.getMessage(), failure.toString());
    }
}
