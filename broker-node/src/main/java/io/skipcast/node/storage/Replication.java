package io.skipcast.node.storage;

import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.storage.log.Manifest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * The {@link Batches} of this broker's shards. The session shards share one line of them, since one turn's work can span
 * several. Each retained slot has its own, so that a standby which is stuck holds up only what it has to store.
 */
final class Replication {
    private final Peers peers;
    private final Copies copies;
    private final ViewLocal<Boolean> followed;
    private final Map<Integer, Batches> bySlot = new HashMap<>();
    private final List<Batches> all = new ArrayList<>();

    Replication(Peers peers, Copies copies) {
        this.peers = peers;
        this.copies = copies;
        followed = new ViewLocal<>(peers, () -> false);
        ofSlot(Manifest.Identity.SESSIONS);
    }

    Batches ofSessions() {
        return all.get(0);
    }

    Batches ofSlot(int slot) {
        return bySlot.computeIfAbsent(slot, none -> {
            all.add(new Batches(slot, peers, copies, followed::get));
            return all.get(all.size() - 1);
        });
    }

    void whenAllStored(Runnable stored) {
        Countdown lines = new Countdown(stored);
        all.forEach(batches -> batches.whenStored(lines.add(), null));
        lines.start();
    }

    /** Every shard's standbys follow it in this view. */
    void allFollowed() {
        followed.set(true);
        List.copyOf(all).forEach(Batches::release);
    }

    boolean areFollowed() {
        return followed.get();
    }

    /** Ends every batch now. */
    void send() {
        all.forEach(Batches::send);
    }

    /** Call it only where the node's state is consistent. True if that let anyone go on. */
    boolean endTurn() {
        boolean moved = false;
        for (int i = 0; i < all.size(); i++) {
            moved |= all.get(i).endTurn();
        }
        return moved;
    }

    /** Says of each slot whether one of its disks fails. True if that let anyone go on. */
    boolean failing(IntPredicate slots) {
        boolean told = false;
        for (int i = 0; i < all.size(); i++) {
            told |= all.get(i).failing(slots.test(all.get(i).slot));
        }
        return told;
    }
}
