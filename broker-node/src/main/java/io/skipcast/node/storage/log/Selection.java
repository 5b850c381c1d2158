package io.skipcast.node.storage.log;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/** Some of a log's messages: stretches of feeds, and single messages. It does not change, so any thread may read it. */
public final class Selection {
    private final long[] feeds;
    private final long[] firsts;
    private final long[] lasts;
    private final long[] singles;
    private final long lowest;
    private final long highest;

    /** The messages of a feed whose sequence numbers lie from {@code first} to {@code last}. */
    public record Range(long feed, long first, long last) {}

    public Selection(List<Range> ranges, LongStream singles) {
        List<Range> merged = merge(ranges);
        feeds = merged.stream().mapToLong(Range::feed).toArray();
        firsts = merged.stream().mapToLong(Range::first).toArray();
        lasts = merged.stream().mapToLong(Range::last).toArray();
        this.singles = singles.sorted().toArray();
        lowest = Arrays.stream(firsts).min().orElse(Long.MAX_VALUE);
        highest = Arrays.stream(lasts).max().orElse(0);
    }

    boolean contains(long feed, long sequence) {
        int low = 0;
        for (int high = feeds.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (feeds[middle] < feed || (feeds[middle] == feed && firsts[middle] <= sequence)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return (low > 0 && feeds[low - 1] == feed && sequence <= lasts[low - 1])
                || Arrays.binarySearch(singles, sequence) >= 0;
    }

    /** No message from {@code sequence} up to the result is selected. It is {@link Long#MAX_VALUE} if none ever is. */
    public long ceiling(long sequence) {
        long inRanges = sequence > highest ? Long.MAX_VALUE : Math.max(sequence, lowest);
        int found = Arrays.binarySearch(singles, sequence);
        int next = found >= 0 ? found : -found - 1;
        return next < singles.length ? Math.min(inRanges, singles[next]) : inRanges;
    }

    private static List<Range> merge(List<Range> ranges) {
        List<Range> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparingLong(Range::feed).thenComparingLong(Range::first));
        List<Range> merged = new ArrayList<>();
        for (Range range : sorted) {
            Range last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
            if (last != null && last.feed == range.feed && range.first <= last.last) {
                merged.set(merged.size() - 1, new Range(last.feed, last.first, Math.max(last.last, range.last)));
            } else {
                merged.add(range);
            }
        }
        return merged;
    }
}
