package io.skipcast.broker.internal.disk;

import io.skipcast.node.storage.Recovered;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal's chunks in an MVStore file, with their watermark. It belongs to one thread, but for {@link #force}. After
 * any exception, {@link #abandon} it and open another: the engine closes itself when a write fails.
 */
final class ChunkFile {
    static final String NAME = "journal.mv";

    private static final Logger LOG = LoggerFactory.getLogger(ChunkFile.class);
    private static final int HEADER_BYTES = 8192;

    /** A commit rewrites a whole leaf, so leaves are small. */
    private static final int KEYS_PER_PAGE = 16;

    private final MVStore store;
    private final MVMap<Long, byte[]> chunks;
    private final Watermark watermark;
    private final boolean keepsForcedVersion;
    private long written;
    private Checkpoint forced = new Checkpoint(0, null);

    /** A state of the file, whose space the engine does not reuse while {@code pin} is held. */
    record Checkpoint(long written, MVStore.@Nullable TxCounter pin) {}

    /** {@code scheme} is the prefix of an H2 file system, or empty for the disk. */
    ChunkFile(Path directory, String scheme, Fsync fsync) throws IOException {
        Watermark.Reading reading = Watermark.read(directory);
        if (isBlank(directory)) {
            Files.deleteIfExists(directory.resolve(NAME));
        }
        PrivateFiles.ensureFile(directory.resolve(NAME));
        keepsForcedVersion = !fsync.equals(Fsync.NEVER);
        store = builder(directory, scheme).open();
        try {
            // The engine's default keeps 45 s of dead versions in case of a power loss. Pinning keeps just enough.
            store.setRetentionTime(0);
            chunks = chunksOf(store);
            written = chunks.isEmpty() ? 0 : chunks.lastKey() + 1;
            checkLength(directory, written, reading);
            store.sync();
            forceEntries(directory);
            forced = checkpoint();
            watermark = new Watermark(directory);
        } catch (IOException | RuntimeException e) {
            store.closeImmediately();
            throw e;
        }
    }

    /** Reads the journal and checks it, changing nothing. */
    static Recovered recover(Path directory) throws IOException {
        Watermark.Reading reading = Watermark.read(directory);
        Recovered recovered = isBlank(directory) ? Recovered.nothing() : fold(directory);
        checkLength(directory, recovered.nextChunk(), reading);
        if (!recovered.whole()) {
            throw new DamagedException(directory, "a part of '" + NAME + "' is missing or fails its checksum");
        }
        if (recovered.nextChunk() < reading.written()) {
            LOG.error(
                    "The last {} writes to {} were lost: the machine stopped before they were forced to the disk",
                    reading.written() - recovered.nextChunk(),
                    directory);
        }
        return recovered;
    }

    /** Hands a chunk to the operating system, in one commit with the removal of those that are no longer needed. */
    void append(long number, byte[] chunk, long firstNeeded) throws IOException {
        for (Long first = chunks.firstKey(); first != null && first < firstNeeded; first = chunks.firstKey()) {
            chunks.remove(first);
        }
        chunks.put(number, chunk);
        store.commit();
        written = number + 1;
        watermark.set(written, forced.written());
    }

    boolean isForced() {
        return forced.written() == written;
    }

    Checkpoint checkpoint() {
        return new Checkpoint(written, keepsForcedVersion ? store.registerVersionUsage() : null);
    }

    /** May run on another thread, while writes go on. */
    void force() {
        store.sync();
    }

    /** Notes that a {@link #force} which began after the checkpoint has ended. */
    void reached(Checkpoint checkpoint) throws IOException {
        store.deregisterVersionUsage(forced.pin());
        forced = checkpoint;
        watermark.set(written, forced.written());
    }

    void close() throws IOException {
        force();
        reached(new Checkpoint(written, null));
        watermark.force();
        store.close();
        watermark.close();
    }

    void abandon() {
        store.closeImmediately();
        try {
            watermark.close();
        } catch (IOException e) {
            LOG.debug("Closing the watermark failed", e);
        }
    }

    private static Recovered fold(Path directory) throws IOException {
        if (!Files.isReadable(directory.resolve(NAME)) || !Files.isWritable(directory.resolve(NAME))) {
            throw new IOException("This user may not read and write " + directory.resolve(NAME) + ".");
        }
        try (MVStore store = builder(directory, "").readOnly().open()) {
            MVMap<Long, byte[]> chunks = chunksOf(store);
            return chunks.isEmpty() ? Recovered.nothing() : Recovered.fold(chunks.lastKey(), chunks::get);
        } catch (RuntimeException | AssertionError e) {
            throw new DamagedException(directory, "'" + NAME + "' cannot be read (" + e.getMessage() + ")");
        } catch (OutOfMemoryError e) {
            // The engine allocates whatever length it reads, so this is also what a damaged length looks like.
            long heapBytes = Runtime.getRuntime().maxMemory();
            long fileBytes = Files.size(directory.resolve(NAME));
            if (fileBytes < heapBytes / 16) {
                throw new DamagedException(directory, "'" + NAME + "' holds a length that is beyond its size");
            }
            throw new IOException(
                    "Reading the data directory " + directory + " takes more than the heap of "
                            + (heapBytes >> 20) + " MiB. It was left as it is. Raise -Xmx; if that does not help, '"
                            + NAME
                            + "' is damaged.",
                    e);
        }
    }

    private static void checkLength(Path directory, long found, Watermark.Reading reading) throws DamagedException {
        if (found < reading.promised()) {
            throw new DamagedException(
                    directory, "'" + NAME + "' ends after " + found + " of " + reading.promised() + " writes");
        }
    }

    /** True if the engine has yet to create the file, or was stopped while it did. */
    private static boolean isBlank(Path directory) throws IOException {
        return !Files.exists(directory.resolve(NAME)) || Files.size(directory.resolve(NAME)) < HEADER_BYTES;
    }

    static void forceEntries(Path directory) {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        } catch (IOException e) {
            LOG.debug("This system cannot force a directory", e);
        }
    }

    private static MVStore.Builder builder(Path directory, String scheme) {
        return new MVStore.Builder()
                .fileName(scheme + directory.resolve(NAME))
                .autoCommitDisabled()
                .autoCommitBufferSize(0)
                .cacheSize(1)
                .keysPerPage(KEYS_PER_PAGE);
    }

    private static MVMap<Long, byte[]> chunksOf(MVStore store) {
        return store.openMap(
                "chunks",
                new MVMap.Builder<Long, byte[]>().keyType(LongDataType.INSTANCE).valueType(ByteArrayDataType.INSTANCE));
    }
}
