package io.skipcast.node.storage;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileStore;
import java.util.HashMap;
import java.util.Map;

/** Whether this broker's disk, and each other member's, has room for more. */
final class DiskSpace {
    private static final long POLL_MILLIS = 1_000;
    private static final String FILE_SYSTEM = "limited by its file system";
    private static final RoomChanged ROOMY = new RoomChanged(Room.PLENTY, "");
    private static final double NEARLY_FULL = 0.8;
    /** Replacing a value may go this far past the limit, since what it frees comes back only with the next sweep. */
    private static final double REPLACEMENT_ALLOWANCE = 1.25;

    /** The later, the less it takes. */
    enum Room {
        PLENTY,
        FULL,
        OVERFULL,
        FAILING
    }

    /** @param bound see {@link #bound} */
    @Tag(53)
    record RoomChanged(Room room, String bound) {}

    private final Disk disk;
    private final Copies copies;
    private final WriteQueue queue;
    private final Peers peers;
    private final StorageOptions options;
    private final ViewLocal<Map<Long, RoomChanged>> others;
    private final ViewLocal<RoomChanged> announced;
    private long capacityBytes;
    private long pollAtMillis;

    DiskSpace(Disk disk, Copies copies, WriteQueue queue, Peers peers, StorageOptions options, long spareBytes) {
        this.disk = disk;
        this.copies = copies;
        this.queue = queue;
        this.peers = peers;
        this.options = options;
        others = new ViewLocal<>(peers, HashMap::new);
        announced = new ViewLocal<>(peers, () -> ROOMY);
        measured(spareBytes);
        peers.on(
                RoomChanged.class, Lane.CONTROL, (from, changed) -> others.get().put(from, changed));
    }

    /** The limit, or less where the file system has less to spare. */
    long capacityBytes() {
        return capacityBytes;
    }

    /** As of the end of the last turn. */
    Room own() {
        return announced.get().room;
    }

    Room of(long member) {
        return others.get().getOrDefault(member, ROOMY).room;
    }

    /** What sets the capacity, for the log: a setting, or the file system. */
    String bound() {
        return capacityBytes < options.limitBytes() ? FILE_SYSTEM : options.limitSetting();
    }

    /** The same for a member that has no room. */
    String boundOf(long member) {
        return others.get().getOrDefault(member, ROOMY).bound;
    }

    boolean anyFailing() {
        return own() == Room.FAILING || others.get().values().stream().anyMatch(other -> other.room == Room.FAILING);
    }

    boolean nearlyFull() {
        return copies.bytes() >= NEARLY_FULL * capacityBytes;
    }

    void tick(long nowMillis) {
        if (nowMillis >= pollAtMillis) {
            pollAtMillis = Long.MAX_VALUE;
            disk.submit(
                    Disk.Queue.READS,
                    FileStore::spareBytes,
                    spare -> {
                        measured(spare);
                        pollAtMillis = nowMillis + POLL_MILLIS;
                    },
                    failure -> pollAtMillis = nowMillis + POLL_MILLIS);
        }
    }

    void endTurn() {
        long used = copies.bytes();
        Room room = queue.failing()
                ? Room.FAILING
                : used < capacityBytes
                        ? Room.PLENTY
                        : used < REPLACEMENT_ALLOWANCE * capacityBytes ? Room.FULL : Room.OVERFULL;
        RoomChanged now = room == Room.PLENTY ? ROOMY : new RoomChanged(room, bound());
        if (!now.equals(announced.get())) {
            announced.set(now);
            peers.others().forEach(member -> peers.tell(member, now));
        }
    }

    private void measured(long spareBytes) {
        // Other programs may have eaten into the file system's reserve.
        capacityBytes = Math.min(options.limitBytes(), Math.max(0, copies.bytes() - queue.bytes() + spareBytes));
    }
}
