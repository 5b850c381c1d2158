package io.skipcast.node.backlog;

import java.util.Arrays;

/** The places and weights of messages in flight, oldest first, as numbers: one message costs no object. */
final class SentInOrder {
    private static final long[] NO_SEQUENCES = {};
    private static final int[] NO_WEIGHTS = {};

    private long[] sequences = NO_SEQUENCES;
    private int[] weights = NO_WEIGHTS;
    private int start;
    private int end;

    int size() {
        return end - start;
    }

    long sequence(int index) {
        return sequences[start + index];
    }

    int weight(int index) {
        return weights[start + index];
    }

    /** Returns the weight of what it added. */
    long add(Run run, int from, int to) {
        makeRoom(to - from);
        long bytes = 0;
        for (int i = from; i < to; i++) {
            sequences[end] = run.sequence(i);
            weights[end++] = run.weight(i);
            bytes += run.weight(i);
        }
        return bytes;
    }

    /** Returns the weight of what it removed. */
    long removeFirst(int count) {
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += weights[start++];
        }
        if (start == end) {
            start = 0;
            end = 0;
        }
        return bytes;
    }

    /** Gives back the memory that a burst took. */
    void trim() {
        if (size() == 0) {
            sequences = NO_SEQUENCES;
            weights = NO_WEIGHTS;
        }
    }

    private void makeRoom(int count) {
        if (end + count <= sequences.length) {
            return;
        }
        int size = size();
        if (2 * size + count > sequences.length) {
            sequences = Arrays.copyOf(sequences, 2 * size + count);
            weights = Arrays.copyOf(weights, 2 * size + count);
        }
        System.arraycopy(sequences, start, sequences, 0, size);
        System.arraycopy(weights, start, weights, 0, size);
        start = 0;
        end = size;
    }
}
