package io.skipcast.kafka;

import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PublishException;
import io.skipcast.kafka.UndeliverableException.Reason;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Takes one record of an in route to its outcome. */
final class Courier {
    private final InRoute route;
    private final OwnRecords ownRecords;
    private final PluginContext context;
    private final Rejections rejections;
    private final RouteMeters meters;

    Courier(InRoute route, OwnRecords ownRecords, PluginContext context, Rejections rejections, RouteMeters meters) {
        this.route = route;
        this.ownRecords = ownRecords;
        this.context = context;
        this.rejections = rejections;
        this.meters = meters;
    }

    /** The future fails only where another try may succeed. */
    CompletableFuture<Outcome> deliver(ConsumerRecord<byte[], byte[]> record) {
        if (!route.echo() && ownRecords.includes(record)) {
            return CompletableFuture.completedFuture(Outcome.OWN);
        }
        if (isStale(record)) {
            return CompletableFuture.completedFuture(Outcome.STALE);
        }
        try {
            return context.publish(route.mapper().toMessage(record))
                    .thenApply(acknowledged -> Outcome.DELIVERED)
                    .exceptionallyCompose(failure -> refused(record, failure))
                    .toCompletableFuture();
        } catch (UndeliverableException e) {
            return rejections.reject(record, e);
        }
    }

    /** A tombstone is never too old: skipping it would leave the value that it deletes. */
    private boolean isStale(ConsumerRecord<byte[], byte[]> record) {
        Duration maxAge = route.maxAge();
        return maxAge != null
                && record.value() != null
                && record.timestamp() != ConsumerRecord.NO_TIMESTAMP
                && record.timestamp() < System.currentTimeMillis() - maxAge.toMillis();
    }

    private CompletableFuture<Outcome> refused(ConsumerRecord<byte[], byte[]> record, Throwable failure) {
        if (failure.getCause() instanceof PublishException refusal
                && refusal.reason() == PublishException.Reason.TOO_LARGE) {
            return rejections.reject(
                    record, new UndeliverableException(Reason.TOO_LARGE, String.valueOf(refusal.getMessage())));
        }
        meters.error("publish", failure);
        return CompletableFuture.failedFuture(failure);
    }
}
