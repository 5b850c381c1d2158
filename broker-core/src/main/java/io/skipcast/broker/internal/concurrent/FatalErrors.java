package io.skipcast.broker.internal.concurrent;

import io.skipcast.broker.BrokerException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a broker's threads report what it cannot survive. After an {@link Error} some work is half done, and whoever
 * waits for it would wait for ever, so the broker stops, and its cluster goes on as after a crash.
 *
 * <p>A thread that was started beforehand does the stopping, since by then there may be no memory to start one.
 */
public final class FatalErrors implements Thread.UncaughtExceptionHandler, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FatalErrors.class);
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final List<Runnable> checks = new CopyOnWriteArrayList<>();
    private volatile @Nullable Throwable first;
    private volatile @Nullable Thread firstThread;
    private volatile @Nullable Thread watchdog;
    private volatile boolean closed;

    /** Whether the JVM itself has failed. Any other failure of a plugin or a handler is confined to that call. */
    public static boolean isOfTheJvm(Throwable failure) {
        return failure instanceof VirtualMachineError && !(failure instanceof StackOverflowError);
    }

    /** For code on one of the {@link Workers} that has caught a failure, and must go on with its other tasks. */
    public static void reportAsUncaught(Throwable failure) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    }

    /** {@code stop} is called for the first failure, and again for as long as it throws an Error itself. */
    public void start(Consumer<BrokerException> stop) {
        Thread thread = new Thread(() -> watch(stop), "skipcast-watchdog");
        thread.setDaemon(true);
        watchdog = thread;
        thread.start();
    }

    /** Adds a check for a thread that can end without a word. Whatever it throws is fatal. */
    public void check(Runnable check) {
        checks.add(check);
    }

    /** Stops the broker. It does not wait, and allocates nothing for the first failure. */
    public void report(Throwable failure) {
        report(Thread.currentThread(), failure);
    }

    /** An Error stops the broker. An exception is logged. */
    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
        if (failure instanceof Error) {
            report(thread, failure);
        } else {
            LOG.error("A task failed on {}", thread.getName(), failure);
        }
    }

    /** As {@link #uncaughtException}, for the calling thread. */
    public void caught(Throwable failure) {
        uncaughtException(Thread.currentThread(), failure);
    }

    /** The task, with all that it throws {@link #caught}. */
    public Runnable guarded(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                caught(e);
            }
        };
    }

    public boolean happened() {
        return first != null;
    }

    /** From now on failures are only logged. */
    @Override
    public void close() {
        closed = true;
        Thread thread = watchdog;
        if (thread != null) {
            LockSupport.unpark(thread);
            OwnThread.join(thread, () -> {});
        }
    }

    private synchronized void report(Thread thread, Throwable failure) {
        if (first == null && !closed) {
            firstThread = thread;
            first = failure;
            LockSupport.unpark(watchdog);
        } else if (failure != first) {
            LOG.error("{} failed while the broker was stopping", thread.getName(), failure);
        }
    }

    private void watch(Consumer<BrokerException> stop) {
        while (true) {
            boolean last = closed;
            Throwable failure = first;
            if (failure == null && !last) {
                runChecks();
            } else if (failure == null || tryToStop(stop, failure) || last) {
                return;
            }
            LockSupport.parkNanos(CHECK_NANOS);
        }
    }

    private void runChecks() {
        try {
            checks.forEach(Runnable::run);
        } catch (RuntimeException | Error e) {
            report(e);
        }
    }

    private boolean tryToStop(Consumer<BrokerException> stop, Throwable failure) {
        try {
            String where = Objects.requireNonNull(firstThread).getName();
            stop.accept(new BrokerException(
                    failure instanceof BrokerException
                            ? String.valueOf(failure.getMessage())
                            : where + " failed with " + failure,
                    failure));
            return true;
        } catch (Error stillNoMemory) {
            return false;
        }
    }
}
