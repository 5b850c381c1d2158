package io.skipcast.node.routing.publish;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The shape of the tree that a publish takes. The targets are put in a row that starts after the origin. Whoever holds
 * the message cuts its row into parts, and hands each part to the first broker in it.
 */
public final class TreeShape {
    /** Brokers are given by their place in the view. The origin's own hops have depth 1. */
    public record Hop(int from, int to, int depth) {}

    private TreeShape() {}

    /** Every hop, parents first. {@code brokers} are the targets other than the origin, in order. */
    public static List<Hop> hops(int origin, int[] brokers, int degree) {
        int first = rowStart(origin, brokers);
        List<Integer> row = IntStream.range(0, brokers.length)
                .mapToObj(i -> brokers[(first + i) % brokers.length])
                .toList();
        List<Hop> hops = new ArrayList<>();
        addHops(origin, row, degree, 1, hops);
        return hops;
    }

    /** Starting after the origin makes each origin lean on different relays. */
    static int rowStart(int origin, int[] brokers) {
        int first = 0;
        while (first < brokers.length && brokers[first] < origin) {
            first++;
        }
        return first;
    }

    static int parts(int degree, int targets) {
        return Math.min(degree, targets);
    }

    static int partStart(int part, int parts, int targets) {
        return part * targets / parts;
    }

    private static void addHops(int holder, List<Integer> row, int degree, int depth, List<Hop> hops) {
        int parts = parts(degree, row.size());
        for (int part = 0; part < parts; part++) {
            int from = partStart(part, parts, row.size());
            int to = partStart(part + 1, parts, row.size());
            hops.add(new Hop(holder, row.get(from), depth));
            addHops(row.get(from), row.subList(from + 1, to), degree, depth + 1, hops);
        }
    }
}
