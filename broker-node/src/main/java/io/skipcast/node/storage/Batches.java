package io.skipcast.node.storage;

import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewScope;
import io.skipcast.node.storage.log.FileWrite;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes each turn's writes to some shards to this broker's disk and to the standbys', several batches at a time, and says when they are
 * on all of them. Between the installing of a view and the moment when its standbys follow, nothing counts as stored.
 */
final class Batches {
    /** With this many on their way, turns gather into one larger batch. */
    private static final int MAX_IN_FLIGHT = 4;

    private record Waiter(Runnable stored, @Nullable Runnable failed) {}

    private static final class Batch {
        final ViewScope view;
        List<Waiter> waiters;

        int unwritten;
        int unanswered;

        Batch(ViewScope view, List<Waiter> waiters) {
            this.view = view;
            this.waiters = waiters;
        }

        /** What a standby of an earlier view did not get, the standbys of this one get as they catch up. */
        boolean inFlight() {
            return unwritten > 0 || (unanswered > 0 && !view.ended());
        }
    }

    final int slot;
    private final Peers peers;
    private final Copies copies;
    private final BooleanSupplier followed;
    private final Set<Shard> changed = new LinkedHashSet<>();
    private final Deque<Batch> open = new ArrayDeque<>();
    private List<Waiter> next = new ArrayList<>();
    private boolean failing;

    Batches(int slot, Peers peers, Copies copies, BooleanSupplier followed) {
        this.slot = slot;
        this.peers = peers;
        this.copies = copies;
        this.followed = followed;
    }

    void changed(Shard shard) {
        changed.add(shard);
    }

    void whenStored(Runnable stored, @Nullable Runnable failed) {
        if (changed.isEmpty() && next.isEmpty() && open.isEmpty() && followed.getAsBoolean()) {
            stored.run();
        } else if (failing && failed != null) {
            failed.run();
        } else if (changed.isEmpty() && next.isEmpty() && !open.isEmpty()) {
            open.getLast().waiters.add(new Waiter(stored, failed));
        } else {
            next.add(new Waiter(stored, failed));
        }
    }

    /** While a disk fails, those who can be told so do not wait for it. True if it has just begun to. */
    boolean failing(boolean now) {
        boolean began = now && !failing;
        if (began) {
            failing = true;
            List<Waiter> told = new ArrayList<>();
            open.forEach(batch -> batch.waiters = keepPatient(batch.waiters, told));
            next = keepPatient(next, told);
            told.forEach(waiter -> Objects.requireNonNull(waiter.failed).run());
        }
        failing = now;
        return began;
    }

    /** Ends a batch. Call it only where the node's state is consistent. True if that let anyone go on. */
    boolean endTurn() {
        boolean due =
                (!changed.isEmpty() || !next.isEmpty()) && (open.size() < MAX_IN_FLIGHT || !followed.getAsBoolean());
        if (due) {
            send();
        }
        return due && release();
    }

    void send() {
        Batch batch = new Batch(peers.view(), next);
        next = new ArrayList<>();
        open.add(batch);
        Map<Long, List<Standby.ShardWrites>> byStandby = new LinkedHashMap<>();
        for (Shard shard : List.copyOf(changed)) {
            changed.remove(shard);
            List<FileWrite> writes = shard.takeWrites();
            if (!writes.isEmpty()) {

                batch.unwritten++;
                copies.write(shard.copy, writes, () -> {
                    batch.unwritten--;
                    release();
                });
                shard.standbys()
                        .forEach(standby -> byStandby
                                .computeIfAbsent(standby, none -> new ArrayList<>())
                                .add(new Standby.ShardWrites(shard.id(), writes)));
            }
        }

        batch.unanswered = byStandby.size();
        byStandby.forEach((standby, writes) -> peers.ask(standby, new Standby.Append(writes), (Peers.Done done) -> {
            batch.unanswered--;
            release();
        }));
    }

    boolean release() {
        boolean any = false;
        while (!open.isEmpty() && !open.getFirst().inFlight() && followed.getAsBoolean()) {
            // The batch stays listed meanwhile, so that whoever begins to wait now comes after those who waited before.
            Batch batch = open.getFirst();

            for (int i = 0; i < batch.waiters.size(); i++) {
                batch.waiters.get(i).stored.run();
            }

            open.removeFirst();
            any = true;
        }
        return any;
    }

    private static List<Waiter> keepPatient(List<Waiter> waiters, List<Waiter> impatient) {
        List<Waiter> patient = new ArrayList<>();
        waiters.forEach(waiter -> (waiter.failed == null ? patient : impatient).add(waiter));
        return patient;
    }
}
