package io.skipcast.broker.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a mistyped key was meant to be. */
final class Spelling {
    private static final int MAX_COMPARED = 200;

    private Spelling() {}

    /** The likeliest candidate. A key put in the wrong section, or without its last part, counts as nearly right. */
    static String nearest(String key, Collection<String> candidates) {
        String typed = key.toLowerCase(Locale.ROOT);
        return candidates.stream()
                .min(Comparator.comparingInt((String candidate) -> remoteness(typed, candidate))
                        .thenComparingInt(candidate -> edits(typed, candidate)))
                .orElse("");
    }

    private static int remoteness(String typed, String candidate) {
        boolean misplaced = lastPart(candidate).equals(lastPart(typed)) || candidate.startsWith(typed + ".");
        return Math.min(edits(typed, candidate), misplaced ? 3 : Integer.MAX_VALUE);
    }

    private static String lastPart(String key) {
        return key.substring(key.lastIndexOf('.') + 1);
    }

    /** Levenshtein distance. */
    static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < Math.min(from.length(), MAX_COMPARED); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length()];
    }
}
