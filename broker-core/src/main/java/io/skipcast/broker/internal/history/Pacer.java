package io.skipcast.broker.internal.history;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * Makes replays yield to live messages. Their steps run in small batches, and a batch is over once the node has taken its
 * results. While more steps wait than a batch holds, each batch is followed by a rest in proportion to the time that it took, so
 * the busier the broker, the slower they go. A lone replay never rests. It is confined to the histories' thread.
 */
final class Pacer implements Executor {
    static final int BATCH_STEPS = 32;
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final int REST_PER_WORK = 4;

    /** Replays still go on in a broker that is always busy. */
    private static final long MAX_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Executor thread;
    private final Executor node;
    private final BiConsumer<Duration, Runnable> later;

    /** A replay has one step here at most for each of its histories. */
    private final Queue<Runnable> steps = new ArrayDeque<>();

    private boolean busy;

    /** {@code later} runs a task on the thread after a delay. */
    Pacer(Executor thread, Executor node, BiConsumer<Duration, Runnable> later) {
        this.thread = thread;
        this.node = node;
        this.later = later;
    }

    @Override
    public void execute(Runnable step) {
        steps.add(step);
        if (!busy) {
            busy = true;
            thread.execute(this::runBatch);
        }
    }

    private void runBatch() {
        busy = !steps.isEmpty();
        if (!busy) {
            return;
        }
        long start = System.nanoTime();
        int count = 0;
        try {
            do {
                steps.remove().run();
            } while (!steps.isEmpty() && ++count < BATCH_STEPS && System.nanoTime() - start < BATCH_NANOS);
        } finally {
            // A plugin that throws in one step must not stop the other replays.
            endBatch(start);
        }
    }

    private void endBatch(long start) {
        boolean crowded = !steps.isEmpty();
        node.execute(() -> {
            if (crowded) {
                long rest = Math.min(MAX_REST_NANOS, REST_PER_WORK * (System.nanoTime() - start));
                later.accept(Duration.ofNanos(rest), this::runBatch);
            } else {
                thread.execute(this::runBatch);
            }
        });
    }
}
