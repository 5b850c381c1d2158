package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.cluster.Clock;
import io.skipcast.broker.internal.cluster.Parts;
import io.skipcast.broker.internal.cluster.Serving;
import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.queue.QueueBudget;
import io.skipcast.broker.internal.store.Ledger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the stored queues share. A message is journaled once with the places that it has in them. Progress at QoS 1 is a
 * checkpoint written at the next tick, while a QoS 2 packet waits for the checkpoint that it relies on.
 */
final class QueueStore {
    private static final long SWEEP_MILLIS = 1_000;

    /** A journaled message, and how many queues still hold it. */
    static final class Shared {
        private @Nullable List<Entries.Place> places = new ArrayList<>();
        private long key = Ledger.NO_KEY;
        private int holders;
    }

    final QueueBudget budget;
    final Ledger ledger;
    final Clock clock;

    private final Serving serving;
    private final Map<Envelope, Shared> uncommitted = new LinkedHashMap<>();
    private final Set<StoredQueue> dirty = new LinkedHashSet<>();
    private final Set<StoredQueue> urgent = new LinkedHashSet<>();
    private final Set<StoredQueue> expiring = new LinkedHashSet<>();
    private List<Runnable> afterCheckpoint = new ArrayList<>();
    private long sweptAtMillis;

    QueueStore(Parts parts, QueueBudget budget) {
        this.budget = budget;
        this.ledger = parts.ledger();
        this.clock = parts.clock();
        this.serving = parts.serving();
    }

    Shared hold(Envelope message, Entries.Place place) {
        Shared shared = uncommitted.computeIfAbsent(message, unused -> new Shared());
        Objects.requireNonNull(shared.places).add(place);
        shared.holders++;
        return shared;
    }

    void letGo(Shared shared) {
        if (--shared.holders == 0) {
            ledger.delete(shared.key);
        }
    }

    /** Journals the messages that have been queued since the last call. False if there were none. */
    boolean commit() {
        if (uncommitted.isEmpty()) {
            return false;
        }
        uncommitted.forEach((message, shared) -> {
            if (shared.holders > 0) {
                shared.key = ledger.add(new Entries.MessageEntry(message, Objects.requireNonNull(shared.places)));
            }
            shared.places = null;
        });
        uncommitted.clear();
        return true;
    }

    void progressed(StoredQueue queue) {
        dirty.add(queue);
    }

    void afterCheckpoint(StoredQueue queue, Runnable action) {
        urgent.add(queue);
        afterCheckpoint.add(action);
    }

    void holdsExpiring(StoredQueue queue) {
        expiring.add(queue);
    }

    void forget(StoredQueue queue) {
        dirty.remove(queue);
        urgent.remove(queue);
        expiring.remove(queue);
    }

    /** False if no packet was waiting for a checkpoint. */
    boolean flush() {
        if (afterCheckpoint.isEmpty()) {
            return false;
        }
        urgent.forEach(StoredQueue::checkpoint);
        urgent.clear();
        List<Runnable> actions = afterCheckpoint;
        afterCheckpoint = new ArrayList<>();
        serving.whenStored(() -> actions.forEach(Runnable::run));
        return true;
    }

    void checkpointAll() {
        dirty.forEach(StoredQueue::checkpoint);
        dirty.clear();
    }

    void tick() {
        checkpointAll();
        long now = clock.epochMillis();
        if (Math.abs(now - sweptAtMillis) >= SWEEP_MILLIS) {
            sweptAtMillis = now;
            expiring.removeIf(queue -> !queue.sweep(now));
        }
    }
}
