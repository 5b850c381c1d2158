package io.skipcast.node.storage;

import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the chunks on a volume amount to.
 *
 * @param entries the state after the last complete batch. Where chunks are missing or damaged, only the entries written
 *     after them, since an older one may have been deleted in the gap.
 * @param whole false if a chunk that is needed is missing or damaged
 * @param nextChunk the number after the highest on the volume
 */
public record Recovered(SortedMap<Long, byte[]> entries, boolean whole, long nextChunk) {
    /** The contents of an empty volume. */
    public static Recovered nothing() {
        return new Recovered(new TreeMap<>(), true, 0);
    }

    public static Recovered fold(NavigableMap<Long, byte[]> chunks) {
        return chunks.isEmpty() ? nothing() : fold(chunks.lastKey(), chunks::get);
    }

    /** Reads back from the highest chunk, one at a time, and no further than is needed. */
    public static Recovered fold(long highest, LongFunction<byte @Nullable []> chunks) {
        SortedMap<Long, byte[]> entries = new TreeMap<>();
        Set<Long> deleted = new HashSet<>();
        long firstNeeded = 0;
        boolean committed = false;
        for (long number = highest; number >= firstNeeded; number--) {
            Chunk chunk = Chunk.decode(number, chunks.apply(number));
            if (chunk == null) {
                return new Recovered(entries, false, highest + 1);
            }
            if (!committed && chunk.endsBatch()) {
                committed = true;
                firstNeeded = chunk.firstNeeded();
            }
            if (committed) {
                deleted.addAll(chunk.deletes());
                chunk.puts().forEach((key, value) -> {
                    if (!deleted.contains(key)) {
                        entries.putIfAbsent(key, value);
                    }
                });
            }
        }
        return new Recovered(entries, true, highest + 1);
    }
}
