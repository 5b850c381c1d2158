package io.skipcast.broker.internal.security.gate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs slow checks of credentials in order, on a bounded number of threads that are not event loops. */
public final class CheckQueue<R> {
    private static final Logger LOG = LoggerFactory.getLogger(CheckQueue.class);

    private final Executor executor;
    private final int maxThreads;
    private final long limitBytes;
    private final Duration patience;
    private final Stats stats;
    private final Function<String, R> unavailable;

    private final Queue<Check<R>> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private int threads;

    private record Check<R>(int bytes, long queuedAtNanos, Supplier<R> work, CompletableFuture<R> result) {}

    /**
     * @param patience a check that has waited longer is refused, since its client is about to time out
     * @param unavailable makes the answer to a check that could not be made, from the cause
     */
    public CheckQueue(
            Executor executor,
            int maxThreads,
            long limitBytes,
            Duration patience,
            Stats stats,
            Function<String, R> unavailable) {
        this.unavailable = unavailable;
        this.executor = executor;
        this.maxThreads = maxThreads;
        this.limitBytes = limitBytes;
        this.patience = patience;
        this.stats = stats;
    }

    /** {@code bytes} is the memory that the check holds while it waits. */
    public synchronized CompletionStage<R> submit(int bytes, Supplier<R> work) {
        if (!waiting.isEmpty() && waitingBytes + bytes > limitBytes) {
            return completedFuture(refuse());
        }
        Check<R> check = new Check<>(bytes, System.nanoTime(), work, new CompletableFuture<>());
        waiting.add(check);
        waitingBytes += bytes;
        if (threads < maxThreads) {
            executor.execute(this::drain);
            threads++;
        }
        return check.result;
    }

    private void drain() {
        for (Check<R> check = take(); check != null; check = take()) {
            try {
                boolean stale = System.nanoTime() - check.queuedAtNanos > patience.toNanos();
                check.result.complete(stale ? refuse() : check.work.get());
            } catch (RuntimeException | Error e) {
                LOG.warn("A check of credentials failed, which counts as a refusal", e);
                check.result.complete(unavailable.apply("the check failed: " + e));
                if (FatalErrors.isOfTheJvm(e)) {
                    FatalErrors.reportAsUncaught(e);
                }
            }
        }
    }

    /** Null tells the calling thread to leave. It is interrupted when the broker closes. */
    private synchronized @Nullable Check<R> take() {
        Check<R> next = Thread.currentThread().isInterrupted() ? null : waiting.poll();
        if (next == null) {
            threads--;
        } else {
            waitingBytes -= next.bytes;
        }
        return next;
    }

    private R refuse() {
        stats.add(Count.REFUSED_AUTH_QUEUE, 1);
        return unavailable.apply("too many logins wait for their check (limits.auth-queue)");
    }
}
