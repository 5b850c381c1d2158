package io.skipcast.broker.internal.concurrent;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Threads made on demand, and one timer. The JDK's shared pools are never used, because their threads would outlive the
 * broker and pin an application server's class loader.
 */
public final class Workers implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final FatalErrors fatal;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger made = new AtomicInteger();
    private final @Nullable ClassLoader hostLoader = Thread.currentThread().getContextClassLoader();
    private final ExecutorService pool = Executors.newCachedThreadPool(task -> newThread("worker", task));
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, task -> newThread("timer", task), new ThreadPoolExecutor.DiscardPolicy());

    public Workers(FatalErrors fatal) {
        this.fatal = fatal;
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Runs a task that may block. Once closed, it does nothing. */
    @Override
    public void execute(Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException e) {
            LOG.debug("A task came after the broker had closed", e);
        }
    }

    /** Runs a short task later. */
    public ScheduledFuture<?> after(Duration delay, Runnable task) {
        return timer.schedule(fatal.guarded(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Runs a short task again and again, until closed. */
    public void every(Duration period, Runnable task) {
        timer.scheduleWithFixedDelay(fatal.guarded(task), period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    public boolean ownsCurrentThread() {
        return threads.contains(Thread.currentThread());
    }

    /** Lets running tasks end, interrupts those that do not, and waits for the threads. */
    @Override
    public void close() throws InterruptedException {
        timer.shutdownNow();
        pool.shutdown();
        if (!pool.awaitTermination(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
            pool.shutdownNow();
        }
        Deadline deadline = Deadline.after(GRACE);
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline.nanosLeft());
            if (thread.isAlive()) {
                LOG.warn("{} still runs a handler or a plugin that ignores interruption", thread.getName());
            }
        }
    }

    private Thread newThread(String role, Runnable task) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, "skipcast-" + role + "-" + made.incrementAndGet());
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler(fatal);
        thread.setContextClassLoader(hostLoader);
        threads.add(thread);
        return thread;
    }
}
