package io.skipcast.broker.internal.security.auth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Stats;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs slow checks of credentials in order, on a few threads that are not event loops. */
final class CheckQueue {
    private static final Logger LOG = LoggerFactory.getLogger(CheckQueue.class);

    private final Executor executor;
    private final int maxThreads;
    private final long limitBytes;
    private final Duration patience;
    private final Stats stats;

    private final Queue<Check> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private int threads;

    private record Check(
            int bytes, long queuedAtNanos, Supplier<CheckResult> work, CompletableFuture<CheckResult> result) {}

    /** A check that has waited longer than {@code patience} is refused, since its client is about to time out. */
    CheckQueue(Executor executor, int maxThreads, long limitBytes, Duration patience, Stats stats) {
        this.executor = executor;
        this.maxThreads = maxThreads;
        this.limitBytes = limitBytes;
        this.patience = patience;
        this.stats = stats;
    }

    /** {@code bytes} is the memory that the check holds while it waits. */
    synchronized CompletionStage<CheckResult> submit(int bytes, Supplier<CheckResult> work) {
        if (!waiting.isEmpty() && waitingBytes + bytes > limitBytes) {
            return completedFuture(refuse());
        }
        Check check = new Check(bytes, System.nanoTime(), work, new CompletableFuture<>());
        waiting.add(check);
        waitingBytes += bytes;
        if (threads < maxThreads) {
            executor.execute(this::drain);
            threads++;
        }
        return check.result;
    }

    private void drain() {
        for (Check check = take(); check != null; check = take()) {
            try {
                boolean stale = System.nanoTime() - check.queuedAtNanos > patience.toNanos();
                check.result.complete(stale ? refuse() : check.work.get());
            } catch (RuntimeException | Error e) {
                LOG.warn("A check of credentials failed, which counts as a refusal", e);
                check.result.complete(new CheckResult.Failed(Denial.UNAVAILABLE, "the check failed: " + e));
                if (FatalErrors.isOfTheJvm(e)) {
                    FatalErrors.reportAsUncaught(e);
                }
            }
        }
    }

    /** Null tells the calling thread to leave. It is interrupted when the broker closes. */
    private synchronized @Nullable Check take() {
        Check next = Thread.currentThread().isInterrupted() ? null : waiting.poll();
        if (next == null) {
            threads--;
        } else {
            waitingBytes -= next.bytes;
        }
        return next;
    }

    private CheckResult refuse() {
        stats.add(Count.REFUSED_AUTH_QUEUE, 1);
        return new CheckResult.Failed(Denial.UNAVAILABLE, "too many logins wait for their check (limits.auth-queue)");
    }
}
