package io.skipcast.skipgraph;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The positions from {@code from} up to but not including {@code to}: a range, or a piece cut from one. */
record Span(Position from, Position to) {
    private static final int BOUND_OVERHEAD_BYTES = 14;

    /** The same keys as the ranges, as sorted spans that do not touch. */
    static List<Span> covering(List<KeyRange> ranges) {
        List<KeyRange> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparing(KeyRange::from));
        List<Span> spans = new ArrayList<>();
        for (KeyRange range : sorted) {
            Position from = Position.below(range.from());
            Position to = range.to() == null ? Position.END : Position.below(range.to());
            int last = spans.size() - 1;
            if (last >= 0 && !spans.get(last).to.isBefore(from)) {
                spans.set(
                        last, new Span(spans.get(last).from, spans.get(last).to.max(to)));
            } else if (from.isBefore(to)) {
                spans.add(new Span(from, to));
            }
        }
        return spans;
    }

    /** Groups spans so that each group encodes to about {@code limitBytes} at most, or is a single span. */
    static List<List<Span>> batches(List<Span> spans, int limitBytes) {
        List<List<Span>> batches = new ArrayList<>();
        int start = 0;
        while (start < spans.size()) {
            int end = start + 1;
            long bytes = spans.get(start).estimatedBytes();
            while (end < spans.size() && bytes + spans.get(end).estimatedBytes() <= limitBytes) {
                bytes += spans.get(end++).estimatedBytes();
            }
            batches.add(List.copyOf(spans.subList(start, end)));
            start = end;
        }
        return batches;
    }

    private long estimatedBytes() {
        return 2L * BOUND_OVERHEAD_BYTES + from.key().length() + to.key().length();
    }
}
