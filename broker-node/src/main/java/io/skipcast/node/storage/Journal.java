package io.skipcast.node.storage;

import io.skipcast.node.codec.Writable;
import java.util.SortedMap;
import java.util.function.Consumer;

/**
 * One broker's durable state: numbered entries, written in batches. Whatever survives a crash is the state as it stood
 * at some {@link #endTurn}, no older than the last successful {@link #sync}. Every call and callback is on the core
 * thread.
 *
 * <p>A journal starts empty. What an earlier run left on disk is in {@link #takeRecovered}, and stays on disk until this
 * journal's first batch, all of it, has replaced it. Whoever takes more than a turn to put it back must
 * {@link #holdBatches hold} that batch.
 */
public interface Journal {
    /** The entries that the previous run left, by key. Only the first call returns them. */
    SortedMap<Long, byte[]> takeRecovered();

    /** Keeps what the previous run left for the operator, rather than replace it. Call it before the first batch. */
    void setRecoveredAside();

    /** Sets an entry. The value is encoded later, and maybe more than once. */
    void put(long key, Writable value);

    void delete(long key);

    /**
     * Tells {@code done}, in the order of the calls, once all that was put or deleted so far is on disk and in the
     * replica; at once if it already is. False means that a write failed: the journal keeps it and goes on trying.
     */
    void sync(Consumer<Boolean> done);

    /** False while writes fail or the stored bytes are over their limit, when the broker must refuse new data. */
    boolean hasRoom();

    /** The bytes that wait to be written, for back-pressure. */
    long pendingBytes();

    /** The bytes of the live entries. */
    long storedBytes();

    /** Unless batches are held, marks a point at which the state is consistent, and starts a batch if one is due. */
    void endTurn();

    /** While held, turns are gathered but no batch starts, so that a change of many turns is stored whole or not at all. */
    void holdBatches(boolean held);

    /** Retries failed writes. */
    void tick(long nowMillis);
}
