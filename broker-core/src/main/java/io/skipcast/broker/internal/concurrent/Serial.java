package io.skipcast.broker.internal.concurrent;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs tasks one at a time and in order, holding a thread only while there are some. Its users bound what they add. */
public final class Serial implements Executor {
    private final Executor workers;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private volatile @Nullable Thread runner;

    public Serial(Executor workers) {
        this.workers = workers;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (unfinished.getAndIncrement() == 0) {
            workers.execute(this::runAll);
        }
    }

    /** Whether the caller is one of the tasks. */
    public boolean isCurrent() {
        return runner == Thread.currentThread();
    }

    /** Completes once the tasks added so far have run. */
    public CompletableFuture<Void> flushed() {
        return CompletableFuture.runAsync(() -> {}, this);
    }

    private void runAll() {
        do {
            runner = Thread.currentThread();
            try {
                tasks.remove().run();
            } catch (RuntimeException | Error e) {
                FatalErrors.reportAsUncaught(e);
            }
            runner = null;
        } while (unfinished.decrementAndGet() > 0);
    }
}
