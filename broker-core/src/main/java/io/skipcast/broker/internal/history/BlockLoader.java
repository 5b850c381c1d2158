package io.skipcast.broker.internal.history;

import io.skipcast.broker.History;
import io.skipcast.node.model.ReplayFailure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * Fills the cache from one history. A read serves everyone who waits within its range. Partitions take turns, and so do the
 * places within one, so a long replay does not hold up a short one.
 */
final class BlockLoader {
    private static final int CONCURRENT_READS = 2;

    /** Subscribers that left together stand within this many offsets, and a read from the lowest of them serves them all. */
    private static final long NEARBY_OFFSETS = 4_096;

    /** Waits for the block that has an offset. */
    interface Waiter {
        void loaded();

        void failed(ReplayFailure failure);
    }

    /** What is wanted of one partition: by offset, the longest wait first. */
    private record Wants(BlockCache.Key key, History.Partition partition, Map<Long, List<Waiter>> byOffset) {}

    private final HistoryContext context;
    private final Map<BlockCache.Key, Wants> wanted = new HashMap<>();
    private final Deque<Wants> turns = new ArrayDeque<>();
    private int reading;

    BlockLoader(HistoryContext context) {
        this.context = context;
    }

    /** The offset must not be in the cache. */
    void want(BlockCache.Key key, History.Partition partition, long offset, Waiter waiter) {
        Wants wants = wanted.get(key);
        if (wants == null) {
            wants = new Wants(key, partition, new LinkedHashMap<>());
            wanted.put(key, wants);
            turns.add(wants);
        }
        wants.byOffset.computeIfAbsent(offset, absent -> new ArrayList<>()).add(waiter);
        startReads();
    }

    private void startReads() {
        while (reading < CONCURRENT_READS && !turns.isEmpty()) {
            reading++;
            read(turns.removeFirst());
        }
    }

    private void read(Wants wants) {
        long oldest = wants.byOffset.keySet().iterator().next();
        long from = wants.byOffset.keySet().stream()
                .filter(offset -> offset > oldest - NEARBY_OFFSETS)
                .reduce(oldest, Math::min);
        long until = context.cache().nextStart(wants.key, from);
        context.ask(
                "read",
                () -> load(wants.partition, from, until),
                block -> {
                    context.cache().add(wants.key, block);
                    finish(wants, offset -> offset >= block.start && offset < block.end)
                            .forEach(Waiter::loaded);
                },
                failure -> finish(wants, offset -> offset <= from || failure.kind() != ReplayFailure.Kind.GAP)
                        .forEach(waiter -> waiter.failed(failure)));
    }

    private Block load(History.Partition partition, long from, long until) {
        History.Batch batch = context.history().read(partition, from);
        if (batch.next() <= from) {
            throw new IllegalStateException("a read from offset " + from + " went on to " + batch.next());
        }
        return Block.of(from, Math.min(until, batch.next()), batch.entries(), context.withinLimits());
    }

    private List<Waiter> finish(Wants wants, LongPredicate answered) {
        List<Waiter> waiters = new ArrayList<>();
        wants.byOffset.entrySet().removeIf(place -> answered.test(place.getKey()) && waiters.addAll(place.getValue()));
        if (wants.byOffset.isEmpty()) {
            wanted.remove(wants.key);
        } else {
            turns.add(wants);
        }
        reading--;
        startReads();
        return waiters;
    }
}
