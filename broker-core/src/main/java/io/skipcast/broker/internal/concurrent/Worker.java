package io.skipcast.broker.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One named daemon thread that runs tasks in order. Tasks that come after it has been told to stop are dropped. */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final ScheduledThreadPoolExecutor executor;

    /** Guards each task, since the executor would keep a failure in a future that nobody reads. */
    private final FatalErrors fatal;

    private volatile @Nullable Thread thread;

    public Worker(String name, FatalErrors fatal) {
        this.fatal = fatal;
        executor = new ScheduledThreadPoolExecutor(1, task -> newThread(task, name));
        executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    }

    public void run(Runnable task) {
        executor.execute(fatal.guarded(task));
    }

    public void runAfter(long delayMillis, Runnable task) {
        executor.schedule(fatal.guarded(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    public void runEvery(long delayMillis, Runnable task) {
        executor.scheduleWithFixedDelay(fatal.guarded(task), delayMillis, delayMillis, TimeUnit.MILLISECONDS);
    }

    /** Runs what is already queued, and waits for the thread to end. */
    public void finish() {
        executor.shutdown();
        awaitEnd();
    }

    /** Drops what is queued, interrupts what runs, and waits for the thread to end. */
    public void abort() {
        executor.shutdownNow();
        awaitEnd();
    }

    /** Waits up to the limit for a thread to end. An interrupt is kept for later, or it would leave the thread behind. */
    public static void join(Thread thread, Duration limit) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + limit.toNanos();
        while (thread.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void awaitEnd() {
        Thread running = thread;
        if (running != null) {
            join(running, Duration.ofMinutes(1));
            if (running.isAlive()) {
                LOG.warn("The thread {} has not ended after a minute", running.getName());
            }
        }
    }

    private Thread newThread(Runnable task, String name) {
        Thread created = new Thread(task, name);
        created.setDaemon(true);
        created.setUncaughtExceptionHandler(fatal);
        thread = created;
        return created;
    }
}
