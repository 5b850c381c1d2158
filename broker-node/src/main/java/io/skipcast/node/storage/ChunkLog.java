package io.skipcast.node.storage;

import io.skipcast.node.codec.WireWriter;
import io.skipcast.node.codec.Writable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The live entries and the chunks that hold them. It turns changes into batches, and batches into chunks. */
final class ChunkLog {
    /** Roughly what a volume spends on a chunk besides its bytes. Counting it gets runs of tiny chunks merged. */
    private static final int CHUNK_OVERHEAD_BYTES = 256;

    private static final int DELETE_BYTES = 8;

    private final JournalOptions options;
    private final WireWriter scratch = new WireWriter();
    private final WireWriter out = new WireWriter();

    /** The entries that a batch has taken, oldest first. */
    private final Map<Long, LiveEntry> logged = new LinkedHashMap<>();

    /** The entries that wait for the next batch. */
    private Map<Long, LiveEntry> fresh = new LinkedHashMap<>();

    /** The keys whose logged value is out of date. Those that have no fresh one need a delete. */
    private Set<Long> outdated = new LinkedHashSet<>();

    /** The sizes of the chunks from the first that is needed up to {@link #nextChunk}. */
    private final Deque<Integer> chunkSizes = new ArrayDeque<>();

    private long nextChunk;
    private long logBytes;
    private long liveBytes;
    private long freshBytes;

    ChunkLog(JournalOptions options, long nextChunk) {
        this.options = options;
        this.nextChunk = nextChunk;
    }

    void put(long key, Writable value) {
        LiveEntry entry = new LiveEntry(key, value, scratch);
        delete(key);
        fresh.put(key, entry);
        liveBytes += entry.bytes();
        freshBytes += entry.bytes();
    }

    void delete(long key) {
        LiveEntry old = fresh.remove(key);
        if (old != null) {
            freshBytes -= old.bytes();
        } else {
            old = logged.remove(key);
            if (old == null) {
                return;
            }
            outdated.add(key);
        }
        liveBytes -= old.bytes();
    }

    boolean contains(long key) {
        return fresh.containsKey(key) || logged.containsKey(key);
    }

    long liveBytes() {
        return liveBytes;
    }

    /** The size of the changes that no batch has taken. It is 0 only if there are none. */
    long changedBytes() {
        return freshBytes + (long) DELETE_BYTES * outdated.size();
    }

    boolean needsCleaning() {
        return logBytes - liveBytes > Math.max(liveBytes, options.slackBytes());
    }

    /** Takes the changes so far. The batch before must have been written to its end. */
    Batch nextBatch(boolean rewriteAll) {
        List<LiveEntry> puts = takeOldest(rewriteAll ? Long.MAX_VALUE : cleaningBytes());
        puts.addAll(fresh.values());
        long firstNeeded =
                logged.isEmpty() ? nextChunk : logged.values().iterator().next().chunk();
        puts.forEach(entry -> logged.put(entry.key(), entry));
        outdated.removeIf(fresh::containsKey);
        Batch batch = new Batch(puts.iterator(), outdated.iterator(), firstNeeded);
        // Clearing would cost as much as the largest batch ever did.
        fresh = new LinkedHashMap<>();
        outdated = new LinkedHashSet<>();
        freshBytes = 0;
        while (nextChunk - chunkSizes.size() < firstNeeded) {
            logBytes -= chunkSizes.remove();
        }
        return batch;
    }

    /** Cleaning at twice the pace of writing bounds the log, and no batch pays for much more than its own size. */
    private long cleaningBytes() {
        return needsCleaning() ? options.chunkBytes() / 8 + 2 * (changedBytes() + CHUNK_OVERHEAD_BYTES) : 0;
    }

    /** Takes whole chunks' worth, since a chunk with one live entry left frees nothing. */
    private List<LiveEntry> takeOldest(long bytes) {
        List<LiveEntry> taken = new ArrayList<>();
        Iterator<LiveEntry> oldestFirst = logged.values().iterator();
        long left = bytes;
        long chunk = -1;
        while (oldestFirst.hasNext()) {
            LiveEntry entry = oldestFirst.next();
            if (left <= 0 && entry.chunk() != chunk) {
                break;
            }
            chunk = entry.chunk();
            oldestFirst.remove();
            taken.add(entry);
            left -= entry.bytes();
        }
        return taken;
    }

    /** A chunk as a volume takes it. */
    record Encoded(long number, byte[] bytes, boolean endsBatch) {}

    /** A fixed set of changes. It is encoded a chunk at a time, so that a large one never stalls the thread. */
    final class Batch {
        private final Iterator<LiveEntry> puts;
        private final Iterator<Long> deletes;
        private final long firstNeeded;

        private Batch(Iterator<LiveEntry> puts, Iterator<Long> deletes, long firstNeeded) {
            this.puts = puts;
            this.deletes = deletes;
            this.firstNeeded = firstNeeded;
        }

        long firstNeeded() {
            return firstNeeded;
        }

        Encoded nextChunk() {
            long number = nextChunk++;
            out.clear();
            while (deletes.hasNext() && out.size() < options.chunkBytes()) {
                Chunk.writeDelete(out, deletes.next());
            }
            while (puts.hasNext() && out.size() < options.chunkBytes()) {
                puts.next().writeTo(out, number, scratch);
            }
            boolean last = !deletes.hasNext() && !puts.hasNext();
            byte[] bytes = last ? Chunk.sealLast(out, number, firstNeeded) : Chunk.sealMiddle(out, number);
            // A tiny chunk size, as in a simulation, must not make a clean log look mostly dead.
            int size = bytes.length + Math.min(CHUNK_OVERHEAD_BYTES, options.chunkBytes() / 8);
            chunkSizes.add(size);
            logBytes += size;
            return new Encoded(number, bytes, last);
        }
    }
}
