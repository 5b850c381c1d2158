package io.skipcast.examples.demo;

import java.util.BitSet;

/** What one subscriber got of its match's updates, which are numbered from 1. */
final class Ledger {
    private final BitSet seen = new BitSet();
    private int firstOwed = Integer.MAX_VALUE;
    private int lastOwed;
    private long delivered;
    private long repeated;
    private long reordered;

    /** The counts of one ledger, or of many. */
    record Totals(long delivered, long lost, long repeated, long reordered) {
        static final Totals NONE = new Totals(0, 0, 0, 0);

        Totals plus(Totals other) {
            return new Totals(
                    delivered + other.delivered,
                    lost + other.lost,
                    repeated + other.repeated,
                    reordered + other.reordered);
        }
    }

    /** The subscription is active: it is owed every update after this one. */
    synchronized void openAfter(int update) {
        firstOwed = update + 1;
    }

    /** It is owed no update after this one. Until this call, nothing counts as lost. */
    synchronized void closeAt(int update) {
        lastOwed = update;
    }

    synchronized void record(int update) {
        delivered++;
        if (seen.get(update)) {
            repeated++;
        } else if (update < seen.length()) {
            reordered++;
        }
        seen.set(update);
    }

    synchronized Totals totals() {
        long lost = lastOwed < firstOwed
                ? 0
                : lastOwed - firstOwed + 1 - seen.get(firstOwed, lastOwed + 1).cardinality();
        return new Totals(delivered, lost, repeated, reordered);
    }
}
