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

    @Tag(53)
    record RoomChanged(Room room) {}

    private final Disk disk;
    private final Copies copies;
    private final WriteQueue queue;
    private final Peers peers;
    private final long limitBytes;
    private final ViewLocal<Map<Long, Room>> others;
    private final ViewLocal<Room> announced;
    private long capacityBytes;
    private long pollAtMillis;

    DiskSpace(Disk disk, Copies copies, WriteQueue queue, Peers peers, long limitBytes, long spareBytes) {
        this.disk = disk;
        this.copies = copies;
        this.queue = queue;
        this.peers = peers;
        this.limitBytes = limitBytes;
        others = new ViewLocal<>(peers, HashMap::new);
        announced = new ViewLocal<>(peers, () -> Room.PLENTY);
        measured(spareBytes);
        peers.on(
                RoomChanged.class, Lane.CONTROL, (from, changed) -> others.get().put(from, changed.room));
    }

    /** The limit, or less where the file system has less to spare. */
    long capacityBytes() {
        return capacityBytes;
    }

    /** As of the end of the last turn. */
    Room own() {
        return announced.get();
    }

    Room of(long member) {
        return others.get().getOrDefault(member, Room.PLENTY);
    }

    boolean anyFailing() {
        return own() == Room.FAILING || others.get().containsValue(Room.FAILING);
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
        if (room != announced.get()) {
            announced.set(room);
            peers.others().forEach(member -> peers.tell(member, new RoomChanged(room)));
        }
    }

    private void measured(long spareBytes) {
        capacityBytes = Math.min(limitBytes, copies.bytes() - queue.bytes() + spareBytes);
    }
}
