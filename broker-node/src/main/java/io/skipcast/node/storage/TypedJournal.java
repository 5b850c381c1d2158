package io.skipcast.node.storage;

import io.skipcast.node.codec.Records;
import io.skipcast.node.codec.WireReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SortedMap;
import java.util.TreeMap;

/** Typed entries in the {@link Journal}: each is a {@link Tag tagged} record under a key that is never used twice. */
public final class TypedJournal {
    /** No entry of a ledger has this key, so it also stands for "not stored". */
    public static final long NO_KEY = 0;

    private final Journal journal;
    private final Deque<Runnable> failed = new ArrayDeque<>();
    private long lastKey = NO_KEY;
    private boolean sealed;

    public TypedJournal(Journal journal) {
        this.journal = journal;
    }

    /** The entries of one type in a journal that was read back, in the order that their keys were made. */
    public static <R extends Record> SortedMap<Long, R> read(SortedMap<Long, byte[]> entries, Class<R> type) {
        int tag = Records.tag(type);
        SortedMap<Long, R> records = new TreeMap<>();
        entries.tailMap(NO_KEY + 1).forEach((key, bytes) -> {
            WireReader in = new WireReader(bytes);
            if (in.readVarLong() == tag) {
                records.put(key, Records.read(type, in));
            }
        });
        return records;
    }

    public Journal journal() {
        return journal;
    }

    public long newKey() {
        return ++lastKey;
    }

    public long add(Record value) {
        put(newKey(), value);
        return lastKey;
    }

    /** Ignores every later change, so that a node that stops leaves its state as it was. */
    public void seal() {
        sealed = true;
    }

    public void put(long key, Record value) {
        if (!sealed) {
            journal.put(key, out -> Records.write(value, out.writeVarLong(Records.tag(value.getClass()))));
        }
    }

    public void delete(long key) {
        if (key != NO_KEY && !sealed) {
            journal.delete(key);
        }
    }

    /** Runs an action once all that was written so far is stored, however many tries that takes. */
    public void whenStored(Runnable action) {
        journal.sync(stored -> {
            if (stored) {
                runFailed();
                action.run();
            } else {
                failed.add(action);
            }
        });
    }

    /** Whether something waits for a write that has failed. */
    public boolean stuck() {
        return !failed.isEmpty();
    }

    public void tick(long nowMillis) {
        journal.tick(nowMillis);
        if (!failed.isEmpty()) {
            journal.sync(stored -> {
                if (stored) {
                    runFailed();
                }
            });
        }
    }

    private void runFailed() {
        while (!failed.isEmpty()) {
            failed.removeFirst().run();
        }
    }
}
