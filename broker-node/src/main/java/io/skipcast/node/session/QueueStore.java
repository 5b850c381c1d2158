package io.skipcast.node.session;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the stored queues share. A message is journaled once with the places that it has in them. Progress at QoS 1 is a
 * checkpoint written at the next tick, while a QoS 2 packet waits for the checkpoint that it relies on.
 */
final class QueueStore {
    private static final long SWEEP_MILLIS = 1_000;
    private static final int THINNING = 4;

    /** One queue's claim on a journaled message. */
    static final class Hold {
        private final Shared shared;
        private final Entries.Place place;
        private boolean released;

        private Hold(Shared shared, Entries.Place place) {
            this.shared = shared;
            this.place = place;
        }
    }

    /** A message, the holds that its journal entry lists, and how many of those are still open. */
    private static final class Shared {
        final InternalMessage message;
        final ArrayList<Hold> holds = new ArrayList<>(1);
        long key = TypedJournal.NO_KEY;
        int holders;
        boolean thinned;

        Shared(InternalMessage message) {
            this.message = message;
        }
    }

    final QueueBudget budget;
    final TypedJournal ledger;
    final Clock clock;

    private final LeaseGate serving;
    // These collections are replaced, not cleared: clearing costs as much as their largest size ever.
    private Map<InternalMessage, Shared> uncommitted = new LinkedHashMap<>();
    private List<Shared> thinned = new ArrayList<>();
    private Set<StoredQueue> dirty = new LinkedHashSet<>();
    private Set<StoredQueue> urgent = new LinkedHashSet<>();
    private final Set<StoredQueue> expiring = new LinkedHashSet<>();
    private List<Runnable> afterStored = new ArrayList<>();
    private long sweptAtMillis;

    QueueStore(Parts parts, QueueBudget budget) {
        this.budget = budget;
        this.ledger = parts.ledger();
        this.clock = parts.clock();
        this.serving = parts.serving();
    }

    Hold hold(InternalMessage message, Entries.Place place) {
        Shared shared = uncommitted.computeIfAbsent(message, Shared::new);
        Hold hold = new Hold(shared, place);
        shared.holds.add(hold);
        shared.holders++;
        return hold;
    }

    /** An entry that most queues are done with is written again, or one absent client would pin a whole audience. */
    void letGo(Hold hold) {
        Shared shared = hold.shared;
        hold.released = true;
        if (--shared.holders == 0) {
            ledger.delete(shared.key);
        } else if (!shared.thinned && THINNING * shared.holders <= shared.holds.size()) {
            shared.thinned = true;
            thinned.add(shared);
        }
    }

    /** Journals the messages that have been queued since the last call. False if there were none. */
    boolean commit() {
        if (uncommitted.isEmpty()) {
            return false;
        }
        uncommitted.values().forEach(this::write);
        uncommitted = new LinkedHashMap<>();
        return true;
    }

    /** As {@link #commit}, for the oldest messages, up to about this many places. True if none is left. */
    boolean commitSome(int places) {
        Iterator<Shared> oldestFirst = uncommitted.values().iterator();
        for (int left = places; left > 0 && oldestFirst.hasNext(); ) {
            Shared shared = oldestFirst.next();
            oldestFirst.remove();
            left -= shared.holds.size();
            write(shared);
        }
        return uncommitted.isEmpty();
    }

    void progressed(StoredQueue queue) {
        dirty.add(queue);
    }

    void checkpointSoon(StoredQueue queue) {
        urgent.add(queue);
    }

    /** Runs an action, in the order of the calls, once all that this turn writes is stored. */
    void afterStored(Runnable action) {
        afterStored.add(action);
    }

    void holdsExpiring(StoredQueue queue) {
        expiring.add(queue);
    }

    void forget(StoredQueue queue) {
        dirty.remove(queue);
        urgent.remove(queue);
        expiring.remove(queue);
    }

    /** False if no packet was waiting for the journal. */
    boolean flush() {
        if (afterStored.isEmpty()) {
            return false;
        }
        urgent.forEach(StoredQueue::checkpoint);
        urgent = new LinkedHashSet<>();
        List<Runnable> actions = afterStored;
        afterStored = new ArrayList<>();
        serving.whenStored(() -> actions.forEach(Runnable::run));
        return true;
    }

    void checkpointAll() {
        dirty.forEach(StoredQueue::checkpoint);
        dirty = new LinkedHashSet<>();
    }

    void tick() {
        checkpointAll();
        thinned.forEach(this::write);
        thinned = new ArrayList<>();
        long now = clock.epochMillis();
        if (Math.abs(now - sweptAtMillis) >= SWEEP_MILLIS) {
            sweptAtMillis = now;
            expiring.removeIf(queue -> !queue.sweep(now));
        }
    }

    private void write(Shared shared) {
        shared.thinned = false;
        if (shared.holders == 0) {
            return;
        }
        if (shared.holds.removeIf(hold -> hold.released)) {
            shared.holds.trimToSize();
        }
        shared.key = shared.key == TypedJournal.NO_KEY ? ledger.newKey() : shared.key;
        ledger.put(
                shared.key,
                new Entries.MessageEntry(
                        shared.message,
                        shared.holds.stream().map(hold -> hold.place).toList()));
    }
}
