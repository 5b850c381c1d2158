package io.skipcast.node.storage;

import java.util.function.Consumer;

/** Where a {@link BatchJournal} keeps its numbered chunks. Every call and callback is on the core thread. */
public interface Volume {
    /**
     * Stores a chunk, and tells {@code done} later, never from within this call, whether it is durable. One write is in
     * flight at a time. A write that failed may still have taken effect, and is repeated with the same bytes.
     */
    void write(long number, byte[] chunk, Consumer<Boolean> done);

    /** Frees the chunks below {@code firstNeeded}, sooner or later. It does no harm if some of them stay or return. */
    void trim(long firstNeeded);

    /** Before the first write: keeps what an earlier run left, if anything, where later writes will not replace it. */
    default void setAside() {}
}
