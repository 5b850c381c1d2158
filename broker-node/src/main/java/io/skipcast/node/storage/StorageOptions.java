package io.skipcast.node.storage;

/**
 * How a broker keeps its shards.
 *
 * @param limitBytes what its own shards and its standby copies may take together
 * @param limitSetting the setting behind that limit, for the log
 * @param segmentBytes the size at which a file is closed, and another begun
 * @param forceMillis the longest that a write stays unforced: {@link #FORCE_ALWAYS}, a time, or {@link #FORCE_NEVER}
 * @param minCopies the copies without which nothing new is stored. There are two anyway wherever there are two brokers.
 * @param absentWaitMillis how long a view waits for the only brokers that have a shard, before it goes on without it
 * @param loadStep how many entries of a shard are loaded in one turn
 */
public record StorageOptions(
        long limitBytes,
        String limitSetting,
        long segmentBytes,
        long forceMillis,
        int minCopies,
        long absentWaitMillis,
        int loadStep) {
    public static final long FORCE_ALWAYS = 0;
    public static final long FORCE_NEVER = Long.MAX_VALUE;
    public static final int LOAD_STEP = 4_000;

    /** Small enough that the open files of all shards are a small part of the space. */
    public static long segmentBytesFor(long capacityBytes) {
        return Math.max(16 << 10, Math.min(16 << 20, capacityBytes / 256));
    }

    /** A smaller shard stays where it is, since each move costs two changes of view. */
    long worthMovingBytes() {
        return segmentBytes / 16;
    }

    int copies() {
        return Math.max(2, minCopies);
    }
}
