package io.skipcast.placement;

import java.util.stream.LongStream;

/** Sharing out whole subscribers. */
final class Counts {
    private Counts() {}

    static long sum(long[] counts) {
        return LongStream.of(counts).sum();
    }

    /** Splits a total in proportion to the weights, each part within 1 of exact. With no weight, nobody gets any. */
    static long[] apportion(long total, long[] weights) {
        long[] parts = new long[weights.length];
        long allWeight = sum(weights);
        long weightSoFar = 0;
        long given = 0;
        for (int i = 0; i < weights.length && allWeight > 0; i++) {
            weightSoFar += weights[i];
            parts[i] = Math.round((double) weightSoFar / allWeight * total) - given;
            given += parts[i];
        }
        return parts;
    }

    /** The level that an amount reaches when it is poured over floors of these heights. */
    static double level(long amount, long[] floors) {
        long[] sorted = LongStream.of(floors).sorted().toArray();
        long volume = amount + sorted[0];
        int covered = 1;
        while (covered < sorted.length && sorted[covered] * covered < volume) {
            volume += sorted[covered++];
        }
        return (double) volume / covered;
    }

    /** How much of that amount ends up over each floor. The first floors get what does not divide evenly. */
    static long[] pour(long amount, long[] floors) {
        long level = (long) level(amount, floors);
        long[] depths =
                LongStream.of(floors).map(floor -> Math.max(0, level - floor)).toArray();
        long left = amount - sum(depths);
        for (int i = 0; left > 0; i++) {
            if (floors[i] <= level) {
                depths[i]++;
                left--;
            }
        }
        return depths;
    }
}
