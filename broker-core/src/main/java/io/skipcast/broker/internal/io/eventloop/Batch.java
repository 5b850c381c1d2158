package io.skipcast.broker.internal.io.eventloop;

import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls that one thread records and another makes, in order. Recording allocates nothing, as long as the call is a
 * lambda that captures nothing.
 */
public final class Batch {
    private static final Logger LOG = LoggerFactory.getLogger(Batch.class);
    private static final int SLOTS = 4;
    private static final int MIN_CALLS = 8;

    private Object[] references;
    private int[] numbers;
    private int size;
    private int made;

    @FunctionalInterface
    public interface Call<T, A, B> {
        void make(T target, A first, B second, int number);
    }

    Batch(int expectedCalls) {
        numbers = new int[Math.max(MIN_CALLS, expectedCalls)];
        references = new Object[SLOTS * numbers.length];
    }

    <T, A, B> void add(Call<T, A, B> call, T target, A first, B second, int number) {
        if (size == numbers.length) {
            numbers = Arrays.copyOf(numbers, 2 * size);
            references = Arrays.copyOf(references, 2 * SLOTS * size);
        }
        int at = SLOTS * size;
        references[at] = call;
        references[at + 1] = target;
        references[at + 2] = first;
        references[at + 3] = second;
        numbers[size++] = number;
    }

    int size() {
        return size;
    }

    /** Makes up to {@code limit} more of the calls. An exception does not stop the rest. True once all are made. */
    @SuppressWarnings("unchecked") // add() checked each call against its arguments.
    boolean make(int limit) {
        int end = made + Math.min(limit, size - made);
        for (int i = made; i < end; i++) {
            int at = SLOTS * i;
            try {
                ((Call<Object, Object, Object>) references[at])
                        .make(references[at + 1], references[at + 2], references[at + 3], numbers[i]);
            } catch (RuntimeException e) {
                LOG.error("A call between event loops failed", e);
            }
        }
        made = end;
        return made == size;
    }
}
