package io.skipcast.node.backlog;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Holds back the stored sessions' packets until what they rely on is stored. A client is never sent a message that the
 * standby lacks, or after a crash it could be sent an older one next. A QoS 2 packet also waits for the checkpoint that
 * holds its packet id. At QoS 1 a late checkpoint costs only repeats, so those are written a few times a second.
 */
final class Transmissions {
    private static final long CHECKPOINT_MILLIS = 200;

    final Remnants remnants;
    final Clock clock;

    private final Storage storage;
    private final LeaseGate lease;
    private final Slices slices;
    // These collections are replaced, not cleared: clearing costs as much as their largest size ever.
    private List<Runnable> packets = new ArrayList<>();
    private List<BacklogSender> progressed = new ArrayList<>();
    private Set<BacklogSender> urgent = new LinkedHashSet<>();
    private long checkpointAtMillis;

    Transmissions(Storage storage, LeaseGate lease, Slices slices, Clock clock, Remnants remnants) {
        this.storage = storage;
        this.lease = lease;
        this.slices = slices;
        this.clock = clock;
        this.remnants = remnants;
    }

    /** Runs in the order of the calls, once all that this turn writes is stored. */
    void add(Runnable packet) {
        packets.add(packet);
    }

    void checkpointLater(BacklogSender sender) {
        progressed.add(sender);
    }

    void checkpointThisTurn(BacklogSender sender) {
        urgent.add(sender);
    }

    /** False if no packet was waiting. */
    boolean flush() {
        if (packets.isEmpty()) {
            return false;
        }
        if (!urgent.isEmpty()) {
            urgent.forEach(BacklogSender::checkpoint);
            urgent = new LinkedHashSet<>();
        }
        List<Runnable> due = packets;
        packets = new ArrayList<>();
        storage.whenStored(() -> lease.then(() -> due.forEach(Runnable::run)));
        return true;
    }

    void tick() {
        if (clock.millis() - checkpointAtMillis >= CHECKPOINT_MILLIS) {
            checkpointAtMillis = clock.millis();
            List<BacklogSender> due = progressed;
            progressed = new ArrayList<>();
            slices.forEach(due, BacklogSender::checkpointIfProgressed);
        }
    }
}
