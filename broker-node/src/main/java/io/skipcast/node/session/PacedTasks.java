package io.skipcast.node.session;

import io.skipcast.node.rpc.Slices;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * Starts tasks in order, with only so many under way. The queues that they pass through then stay short, and another
 * client's task does not wait behind them all.
 */
final class PacedTasks {
    private static final int MAX_UNDER_WAY = 256;

    private final Slices slices;
    private final Deque<Consumer<Runnable>> waiting = new ArrayDeque<>(0);
    private int immediateLeft = Slices.FIRST_STEPS;
    private int underWay;
    private boolean scheduled;

    PacedTasks(Slices slices) {
        this.slices = slices;
    }

    /** The task is given what to run when it has finished. */
    void add(Consumer<Runnable> task) {
        if (immediateLeft > 0) {
            immediateLeft--;
            start(task);
        } else {
            waiting.add(task);
            schedule();
        }
    }

    private void start(Consumer<Runnable> task) {
        underWay++;
        task.accept(() -> {
            underWay--;
            schedule();
        });
    }

    private void schedule() {
        if (!scheduled && mayStart()) {
            scheduled = true;
            slices.add(() -> {
                start(waiting.removeFirst());
                scheduled = mayStart();
                return scheduled;
            });
        }
    }

    private boolean mayStart() {
        return !waiting.isEmpty() && underWay < MAX_UNDER_WAY;
    }
}
