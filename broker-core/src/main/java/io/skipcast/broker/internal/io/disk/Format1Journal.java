package io.skipcast.broker.internal.io.disk;

import io.skipcast.wire.WireReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;

/**
 * Reads the journal of a data directory of format 1, and changes nothing. The journal is an MVStore file of numbered
 * chunks. Each is a run of puts and deletes, a mark that says whether a batch ends there, and a CRC-32C of the chunk's
 * number and all of that. MVStore answers a damaged tail by going back to an older version, so a watermark beside it
 * says how far the journal had got.
 */
final class Format1Journal {
    static final String JOURNAL = "journal.mv";
    static final String WATERMARK = "watermark";

    private static final int MVSTORE_HEADER_BYTES = 8192;
    private static final int WATERMARK_BYTES = 3 * Long.BYTES + Integer.BYTES;
    private static final int PUT = 1;
    private static final int DELETE = 2;
    private static final int BATCH_GOES_ON = 3;

    private final Path directory;
    private final NavigableMap<Long, byte[]> entries = new TreeMap<>();
    private final Set<Long> deleted = new HashSet<>();
    private long chunkCount;
    private long firstNeeded;
    private boolean committed;

    private Format1Journal(Path directory) {
        this.directory = directory;
    }

    /** The entries after the last whole batch. */
    static NavigableMap<Long, byte[]> read(Path directory) throws IOException {
        Format1Journal journal = new Format1Journal(directory);
        long forced = journal.readForcedCount();
        Path file = directory.resolve(JOURNAL);
        if (Files.exists(file) && Files.size(file) >= MVSTORE_HEADER_BYTES) {
            journal.readChunks(file);
        }
        if (journal.chunkCount < forced) {
            throw new DamagedException(
                    directory, "'" + JOURNAL + "' ends after " + journal.chunkCount + " of " + forced + " writes");
        }
        return journal.entries;
    }

    private long readForcedCount() throws IOException {
        Path file = directory.resolve(WATERMARK);
        if (Files.exists(file) && Files.size(file) == WATERMARK_BYTES) {
            byte[] bytes = Files.readAllBytes(file);
            if (isSound(new byte[0], bytes)) {
                return ByteBuffer.wrap(bytes).getLong(Long.BYTES);
            }
        }
        throw new DamagedException(directory, "the file '" + WATERMARK + "' is missing or fails its checksum");
    }

    /** The newest first, and no further back than the state rests on. */
    private void readChunks(Path file) throws IOException {
        try (MVStore store = new MVStore.Builder()
                .fileName(file.toString())
                .cacheSize(1)
                .readOnly()
                .open()) {
            MVMap<Long, byte[]> chunks = store.openMap(
                    "chunks",
                    new MVMap.Builder<Long, byte[]>()
                            .keyType(LongDataType.INSTANCE)
                            .valueType(ByteArrayDataType.INSTANCE));
            chunkCount = chunks.isEmpty() ? 0 : chunks.lastKey() + 1;
            for (long number = chunkCount - 1; number >= firstNeeded; number--) {
                byte[] chunk = chunks.get(number);
                if (chunk == null
                        || !isSound(
                                ByteBuffer.allocate(Long.BYTES).putLong(number).array(), chunk)) {
                    throw new DamagedException(
                            directory, "a part of '" + JOURNAL + "' is missing or fails its checksum");
                }
                apply(new WireReader(chunk));
            }
        } catch (RuntimeException | AssertionError e) {
            throw new DamagedException(directory, "'" + JOURNAL + "' cannot be read (" + e.getMessage() + ")");
        }
    }

    private void apply(WireReader chunk) {
        Map<Long, byte[]> puts = new HashMap<>();
        List<Long> deletes = new ArrayList<>();
        int kind = chunk.readByte();
        for (; kind == PUT || kind == DELETE; kind = chunk.readByte()) {
            if (kind == PUT) {
                puts.put(chunk.readVarLong(), chunk.readBytes());
            } else {
                deletes.add(chunk.readVarLong());
            }
        }
        if (!committed && kind != BATCH_GOES_ON) {
            committed = true;
            firstNeeded = chunk.readVarLong();
        }
        if (committed) {
            deleted.addAll(deletes);
            puts.keySet().removeIf(deleted::contains);
            puts.forEach(entries::putIfAbsent);
        }
    }

    private static boolean isSound(byte[] prefix, byte[] bytes) {
        int end = bytes.length - Integer.BYTES;
        CRC32C crc = new CRC32C();
        crc.update(prefix);
        crc.update(bytes, 0, Math.max(0, end));
        return end > 0 && (int) crc.getValue() == ByteBuffer.wrap(bytes).getInt(end);
    }
}
