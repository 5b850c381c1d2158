package io.skipcast.server.bench;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one subscriber has had of each of its streams. Only a gap costs memory. */
final class Arrivals {
    enum Kind {
        IN_ORDER,
        LATE,
        REPEAT
    }

    private final int[] next;

    /** The first of each run of missing messages, as its slot and sequence, to the sequence after the run. */
    private @Nullable TreeMap<Long, Integer> gaps;

    Arrivals(int slots) {
        next = new int[slots];
    }

    Kind record(int slot, int sequence) {
        int expected = next[slot];
        if (sequence < expected) {
            return fillGap(slot, sequence) ? Kind.LATE : Kind.REPEAT;
        }
        if (sequence > expected) {
            addGap(slot, expected, sequence);
        }
        next[slot] = sequence + 1;
        return Kind.IN_ORDER;
    }

    private boolean fillGap(int slot, int sequence) {
        Map.Entry<Long, Integer> gap = gaps().floorEntry(key(slot, sequence));
        if (gap == null || gap.getKey() < key(slot, 0) || gap.getValue() <= sequence) {
            return false;
        }
        long first = gap.getKey();
        int end = gap.getValue();
        gaps().remove(first);
        addGap(slot, (int) first, sequence);
        addGap(slot, sequence + 1, end);
        return true;
    }

    private void addGap(int slot, int first, int end) {
        if (first < end) {
            gaps().put(key(slot, first), end);
        }
    }

    private TreeMap<Long, Integer> gaps() {
        if (gaps == null) {
            gaps = new TreeMap<>();
        }
        return gaps;
    }

    private static long key(int slot, int sequence) {
        return (long) slot << 32 | sequence;
    }
}
