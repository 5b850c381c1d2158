package io.skipcast.node.stats;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** One broker's counters, safe to use from any thread. A hot path adds once per batch. */
public final class Stats {
    private final LongAdder[] counts = adders(Count.values().length);
    private final LongAdder[] drops = adders(Drop.values().length);

    private final LongAdder[] denials = adders(Denial.values().length);

    public void add(Count count, long amount) {
        counts[count.ordinal()].add(amount);
    }

    public void add(Drop reason, long amount) {
        drops[reason.ordinal()].add(amount);
    }

    public void add(Denial reason) {
        denials[reason.ordinal()].increment();
    }

    public long get(Denial reason) {
        return denials[reason.ordinal()].sum();
    }

    public long get(Count count) {
        return counts[count.ordinal()].sum();
    }

    public long get(Drop reason) {
        return drops[reason.ordinal()].sum();
    }

    private static LongAdder[] adders(int size) {
        return Stream.generate(LongAdder::new).limit(size).toArray(LongAdder[]::new);
    }
}
