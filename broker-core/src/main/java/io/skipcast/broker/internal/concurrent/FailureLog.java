package io.skipcast.broker.internal.concurrent;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what foreign code throws, and logs a little of it, so that a fault on a hot path cannot flood the log. */
public final class FailureLog {
    private static final Logger LOG = LoggerFactory.getLogger(FailureLog.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final String culprit;
    private final AtomicLong count = new AtomicLong();
    private final AtomicLong loggedAtNanos = new AtomicLong(System.nanoTime() - QUIET_NANOS);

    public FailureLog(String culprit) {
        this.culprit = culprit;
    }

    public void add(String call, Throwable failure) {
        long total = count.incrementAndGet();
        long now = System.nanoTime();
        long last = loggedAtNanos.get();
        if (now - last >= QUIET_NANOS && loggedAtNanos.compareAndSet(last, now)) {
            LOG.warn("{} failed in {} ({} failures so far)", culprit, call, total, failure);
        }
    }

    public long count() {
        return count.get();
    }
}
