package io.skipcast.broker.internal.loop;

import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls that one thread records and another makes, in order. Recording allocates nothing, as long as the call is a
 * lambda that captures nothing.
 */
public final class Batch implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Batch.class);
    private static final int SLOTS = 4;
    private static final int MIN_CALLS = 8;

    private Object[] references;
    private int[] numbers;
    private int size;

    @FunctionalInterface
    public interface Call<T, A, B> {
        void make(T target, A first, B second, int number);
    }

    public Batch(int expectedCalls) {
        numbers = new int[Math.max(MIN_CALLS, expectedCalls)];
        references = new Object[SLOTS * numbers.length];
    }

    public <T, A, B> void add(Call<T, A, B> call, T target, A first, B second, int number) {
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

    public int size() {
        return size;
    }

    /** Makes the calls. One that throws does not stop the rest. */
    @Override
    @SuppressWarnings("unchecked") // add() checked each call against its arguments.
    public void run() {
        for (int i = 0; i < size; i++) {
            int at = SLOTS * i;
            try {
                ((Call<Object, Object, Object>) references[at])
                        .make(references[at + 1], references[at + 2], references[at + 3], numbers[i]);
            } catch (RuntimeException | Error e) {
                LOG.error("A call between event loops failed", e);
            }
        }
    }
}
