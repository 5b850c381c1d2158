package io.skipcast.broker.internal.history;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What has lately been read from all histories, within a limit in bytes. One thread uses it, and any may ask its size. */
final class BlockCache {
    /** The end of a partition is read in small steps. Those are joined up to this size, so that readers have few blocks to look into. */
    private static final long MAX_JOINED_BYTES = 1 << 20;

    /** One partition of one history. */
    record Key(int history, int log, int partition) {}

    private static final class Use {
        final Key key;
        boolean recent = true;

        Use(Key key) {
            this.key = key;
        }
    }

    private final long limitBytes;
    private final Map<Key, NavigableMap<Long, Block>> byStart = new HashMap<>();
    private final Map<Block, Use> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private volatile long bytes;

    BlockCache(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    long bytes() {
        return bytes;
    }

    /** The block that has this offset. */
    @Nullable
    Block find(Key key, long offset) {
        NavigableMap<Long, Block> blocks = byStart.get(key);
        Map.Entry<Long, Block> entry = blocks == null ? null : blocks.floorEntry(offset);
        if (entry == null || entry.getValue().end <= offset) {
            return null;
        }
        Objects.requireNonNull(leastRecentFirst.get(entry.getValue())).recent = true;
        return entry.getValue();
    }

    /** Where the next block after this offset starts, or {@link Long#MAX_VALUE}. */
    long nextStart(Key key, long offset) {
        NavigableMap<Long, Block> blocks = byStart.get(key);
        return Objects.requireNonNullElse(blocks == null ? null : blocks.higherKey(offset), Long.MAX_VALUE);
    }

    /** The block must overlap none. It stays at least until the next is added. */
    void add(Key key, Block block) {
        Block added = block;
        Block before = find(key, added.start - 1);
        // Only with one of about its size, so that a message is copied a few times and not at each step.
        while (before != null
                && before.bytes() <= 2 * added.bytes()
                && before.bytes() + added.bytes() <= Math.min(MAX_JOINED_BYTES, limitBytes / 8)) {
            forget(before, Objects.requireNonNull(leastRecentFirst.remove(before)));
            added = before.join(added);
            before = find(key, added.start - 1);
        }
        Iterator<Map.Entry<Block, Use>> oldest = leastRecentFirst.entrySet().iterator();
        while (bytes + added.bytes() > limitBytes && oldest.hasNext()) {
            Map.Entry<Block, Use> entry = oldest.next();
            forget(entry.getKey(), entry.getValue());
            oldest.remove();
        }
        byStart.computeIfAbsent(key, absent -> new TreeMap<>()).put(added.start, added);
        leastRecentFirst.put(added, new Use(key));
        bytes += added.bytes();
    }

    void dropHistory(int history) {
        drop(use -> use.key.history == history);
    }

    /** Gives back the memory of what nobody has read since the last call. */
    void dropUnused() {
        drop(use -> !use.recent);
        leastRecentFirst.values().forEach(use -> use.recent = false);
    }

    private void drop(Predicate<Use> test) {
        leastRecentFirst.entrySet().removeIf(entry -> {
            boolean goes = test.test(entry.getValue());
            if (goes) {
                forget(entry.getKey(), entry.getValue());
            }
            return goes;
        });
    }

    private void forget(Block block, Use use) {
        NavigableMap<Long, Block> blocks = Objects.requireNonNull(byStart.get(use.key));
        blocks.remove(block.start);
        if (blocks.isEmpty()) {
            byStart.remove(use.key);
        }
        bytes -= block.bytes();
    }
}
