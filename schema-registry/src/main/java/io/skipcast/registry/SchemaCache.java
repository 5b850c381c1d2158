package io.skipcast.registry;

import static java.util.Objects.requireNonNull;

import io.skipcast.kafka.internal.RegistryUnavailableException;
import io.skipcast.kafka.internal.UndecodableException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Asks for each schema once, however many threads want it. The requests run on its own threads, so that a registry which
 * hangs does not hold up a consumer's other partitions.
 */
final class SchemaCache {
    private static final int MAX_SCHEMAS = 4096;
    private static final int THREADS = 4;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** For this long, a failure also answers those who ask next. */
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Longer than a route waits between tries, so that a slow verdict is still there when it comes back. */
    private static final long VERDICT_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** How long a new schema may take to reach each of a registry's servers. */
    private static final long REPLICATION_MILLIS = 3000;

    private final RegistryClient client;
    private final Map<SchemaId, Lookup> lookups = new ConcurrentHashMap<>();
    private final ThreadPoolExecutor threads;

    private final class Lookup {
        final long askedAtNanos = System.nanoTime();
        final long askedAtMillis = System.currentTimeMillis();
        final CompletableFuture<Transcoder> result = new CompletableFuture<>();
        private volatile @Nullable Throwable failure;
        private volatile long failedAtNanos;

        Lookup(SchemaId id) {
            threads.execute(() -> {
                try {
                    result.complete(client.fetch(id).compile(id));
                } catch (UndecodableException | RegistryUnavailableException | RuntimeException | Error e) {
                    failedAtNanos = System.nanoTime();
                    failure = e;
                    result.completeExceptionally(e);
                }
            });
        }

        /** Whether it shows that a record with this timestamp can never be decoded. One from the future proves nothing. */
        boolean condemns(long timestampMillis) {
            return failure instanceof UndecodableException
                    && (timestampMillis <= askedAtMillis - REPLICATION_MILLIS
                            || timestampMillis > System.currentTimeMillis() + REPLICATION_MILLIS);
        }

        boolean isOutdated(long timestampMillis) {
            return failure != null
                    && System.nanoTime() - failedAtNanos > (condemns(timestampMillis) ? VERDICT_NANOS : RETRY_NANOS);
        }
    }

    SchemaCache(RegistryClient client) {
        this.client = client;
        threads = new ThreadPoolExecutor(THREADS, THREADS, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
            Thread thread = new Thread(task, "skipcast-schema-registry");
            thread.setDaemon(true);
            return thread;
        });
        // Idle threads end, so there is nothing to close.
        threads.allowCoreThreadTimeOut(true);
    }

    Transcoder get(SchemaId id, long timestampMillis) throws UndecodableException, RegistryUnavailableException {
        Lookup lookup = lookups.get(id);
        if (lookup == null || lookup.isOutdated(timestampMillis)) {
            makeRoom();
            lookup = lookups.compute(
                    id, (same, last) -> last == null || last.isOutdated(timestampMillis) ? new Lookup(id) : last);
        }
        try {
            return lookup.result.get(lookup.result.isDone() ? 0 : patienceLeftNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            if (lookup.condemns(timestampMillis)) {
                throw (UndecodableException) cause;
            }
            throw cause instanceof RegistryUnavailableException unavailable
                    ? unavailable
                    : new RegistryUnavailableException(
                            cause instanceof UndecodableException
                                    ? cause.getMessage() + ", but the record is new, so it is asked again"
                                    : "the Schema Registry's answer for " + id + " cannot be used: " + cause);
        } catch (TimeoutException e) {
            throw new RegistryUnavailableException("the Schema Registry has yet to answer for " + id);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RegistryUnavailableException("the wait for the Schema Registry was interrupted");
        }
    }

    /** Counted from the oldest open request, so that a registry which hangs costs one wait, and not one for each schema. */
    private long patienceLeftNanos() {
        long now = System.nanoTime();
        return PATIENCE_NANOS
                - lookups.values().stream()
                        .filter(lookup -> !lookup.result.isDone())
                        .mapToLong(lookup -> now - lookup.askedAtNanos)
                        .max()
                        .orElse(0);
    }

    /** Failures go first, so that records with made-up ids do not push out the schemas in use. */
    private void makeRoom() {
        if (lookups.size() >= MAX_SCHEMAS && !lookups.values().removeIf(lookup -> lookup.failure != null)) {
            lookups.values().removeIf(lookup -> lookup.result.isDone());
        }
    }
}
