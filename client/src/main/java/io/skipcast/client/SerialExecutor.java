package io.skipcast.client;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs tasks one at a time and in order, on threads that it borrows. Those who fill it bound it. */
final class SerialExecutor implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(SerialExecutor.class);
    /** After so many, other clients get their turn on the thread. */
    private static final int TASKS_PER_TURN = 64;

    private final Executor threads;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private boolean scheduled;
    private volatile @Nullable Thread runner;

    SerialExecutor(Executor threads) {
        this.threads = threads;
    }

    @Override
    public void execute(Runnable task) {
        synchronized (this) {
            tasks.add(task);
            if (scheduled) {
                return;
            }
            scheduled = true;
        }
        schedule();
    }

    boolean isCurrent() {
        return runner == Thread.currentThread();
    }

    private void schedule() {
        try {
            threads.execute(this::takeTurn);
        } catch (RejectedExecutionException fullOrShutDown) {
            Threads.CALLBACKS.execute(this::takeTurn);
        }
    }

    private void takeTurn() {
        for (int done = 0; done < TASKS_PER_TURN; done++) {
            Runnable task = next();
            if (task == null) {
                return;
            }
            runner = Thread.currentThread();
            try {
                task.run();
            } catch (Throwable e) {
                LOG.error("A callback of the application failed", e);
            } finally {
                runner = null;
            }
        }
        schedule();
    }

    private synchronized @Nullable Runnable next() {
        scheduled = !tasks.isEmpty();
        return tasks.poll();
    }
}
