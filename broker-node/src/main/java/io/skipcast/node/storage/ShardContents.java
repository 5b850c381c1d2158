package io.skipcast.node.storage;

import io.skipcast.node.storage.log.Selection;
import io.skipcast.node.storage.log.StateEntries;
import java.util.function.BooleanSupplier;

/** What lives in a shard: sessions, or retained messages. The shard knows bytes, and asks this what they mean. */
public interface ShardContents {
    /** Takes in up to this many of the loaded entries. True once it has them all. */
    boolean load(StateEntries entries, int limit);

    /** The last chance to add to a batch. */
    default void beforeCommit() {}

    /** About how many entries it has in the journal. */
    long entryCount();

    /** Starts to put every entry again. Each call of the result puts some, and the last returns true. */
    BooleanSupplier rewriteEntries();

    /** The messages that anyone may still need. */
    Selection live();

    boolean isEmpty();

    /** Whether it could go on from a standby's copy with no client noticing. */
    boolean isMovable();

    /** The shard has gone to another broker, or the node has stopped. Forget it, and write nothing. */
    void close();
}
