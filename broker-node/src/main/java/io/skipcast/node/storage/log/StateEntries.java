package io.skipcast.node.storage.log;

import io.skipcast.node.codec.Records;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** What a shard's state journal amounts to: the last value of each entry, by its type and key. It is worked out a step at a time. */
public final class StateEntries {
    private final Map<Integer, Map<Long, byte[]>> byTag = new HashMap<>();
    private final Deque<Blocks.Block> unread = new ArrayDeque<>();
    private long changes;

    /** The start of each block of the journal, which is one batch. Its messages are those up to these marks. */
    record Commit(long segmentBytes, long nextSequence) {
        static Commit read(WireReader in) {
            return new Commit(in.readVarLong(), in.readVarLong());
        }

        WireWriter writeTo(WireWriter out) {
            return out.writeVarLong(segmentBytes).writeVarLong(nextSequence);
        }
    }

    /** An empty value deletes the entry. */
    static void writeChange(WireWriter out, Class<?> type, long key, byte[] value) {
        out.writeVarLong(Records.tag(type)).writeVarLong(key).writeBytes(value);
    }

    void add(Blocks.Block batch) {
        unread.add(batch);
    }

    private void apply(Blocks.Block batch) {
        WireReader in = batch.reader();
        Commit.read(in);
        for (; in.remaining() > 0; changes++) {
            Map<Long, byte[]> entries =
                    byTag.computeIfAbsent(in.readBelow(Integer.MAX_VALUE), tag -> new LinkedHashMap<>());
            long key = in.readVarLong();
            byte[] value = in.readBytes();
            if (value.length == 0) {
                entries.remove(key);
            } else {
                entries.put(key, value);
            }
        }
    }

    /** The puts and deletes that have been read. */
    public long changes() {
        return changes;
    }

    /** Takes out up to {@code limit} entries of a type, and returns what is left of the limit. */
    public <R extends Record> int take(Class<R> type, int limit, BiConsumer<Long, R> action) {
        long before = changes;
        while (!unread.isEmpty() && changes - before < limit) {
            apply(unread.removeFirst());
        }
        Iterator<Map.Entry<Long, byte[]>> entries =
                byTag.getOrDefault(Records.tag(type), Map.of()).entrySet().iterator();
        int left = (int) Math.max(0, limit - (changes - before));
        for (; left > 0 && entries.hasNext(); left--) {
            Map.Entry<Long, byte[]> entry = entries.next();
            entries.remove();
            action.accept(entry.getKey(), Records.decode(type, entry.getValue()));
        }
        return left;
    }
}
