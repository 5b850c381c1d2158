package io.skipcast.kafka;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.PublishSequence;
import io.skipcast.kafka.UndeliverableException.Reason;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes the records of an in route to their outcomes. */
final class RecordPublisher {
    private final InRoute route;
    private final OwnRecords ownRecords;
    private final PluginContext context;
    private final Rejections rejections;
    private final RouteMeters meters;

    RecordPublisher(
            InRoute route, OwnRecords ownRecords, PluginContext context, Rejections rejections, RouteMeters meters) {
        this.route = route;
        this.ownRecords = ownRecords;
        this.context = context;
        this.rejections = rejections;
        this.meters = meters;
    }

    PartitionRun runFrom(TopicPartition partition, StartOffsets.Start start) {
        return new PartitionRun(route, partition, start.note().topicId(), start.offset());
    }

    /** With {@code keepsLastValues}, a record that is history or too old for subscribers still sets its retained value. */
    PartitionWindow.Publisher forPartition(PartitionRun run, LongPredicate isHistory, boolean keepsLastValues) {
        return new InOrder(run, isHistory, keepsLastValues);
    }

    private final class InOrder implements PartitionWindow.Publisher {
        private final PartitionRun run;
        private final LongPredicate isHistory;
        private final boolean keepsLastValues;

        /** Subscribers have had these, and only their dead letters failed, so another try does not publish them. */
        private final Set<ConsumerRecord<byte[], byte[]>> delivered = ConcurrentHashMap.newKeySet();

        private PublishSequence sequence = context.newSequence();

        InOrder(PartitionRun run, LongPredicate isHistory, boolean keepsLastValues) {
            this.run = run;
            this.isHistory = isHistory;
            this.keepsLastValues = keepsLastValues;
        }

        @Override
        public CompletableFuture<RecordOutcome> publish(ConsumerRecord<byte[], byte[]> record) {
            boolean history = isHistory.test(record.offset());
            RecordOutcome success =
                    history ? RecordOutcome.LOADED : isStale(record) ? RecordOutcome.STALE : RecordOutcome.DELIVERED;
            if (!route.echo() && ownRecords.includes(record)) {
                return CompletableFuture.completedFuture(RecordOutcome.OWN);
            }
            if (success != RecordOutcome.DELIVERED) {
                run.leaveOut(record);
            }
            if (success == RecordOutcome.STALE && !keepsLastValues) {
                return CompletableFuture.completedFuture(success);
            }
            Function<Message, CompletionStage<Boolean>> send =
                    success == RecordOutcome.DELIVERED && !delivered.contains(record)
                            ? message -> publish(message, run.of(record))
                            : sequence::retain;
            try {
                CompletionStage<Boolean> retained = goesAlone(record)
                        ? clear(route.mapper().setBy(record), record, send)
                        : send.apply(route.mapper().toMessage(record));
                return retained.handle((kept, failure) -> failure != null
                                ? refused(record, failure)
                                : kept ? CompletableFuture.completedFuture(success) : notRetained(record))
                        .thenCompose(outcome -> outcome)
                        .thenApply(outcome -> {
                            delivered.remove(record);
                            return outcome;
                        })
                        .toCompletableFuture();
            } catch (UndeliverableException e) {
                return rejections.reject(record, e);
            } catch (RegistryUnavailableException e) {
                meters.error(RouteError.SCHEMA_REGISTRY, e);
                return CompletableFuture.failedFuture(e);
            }
        }

        private CompletionStage<Boolean> publish(Message message, History.@Nullable Position position) {
            return position == null ? sequence.publish(message) : sequence.publish(message, position);
        }

        private CompletableFuture<RecordOutcome> notRetained(ConsumerRecord<byte[], byte[]> record) {
            delivered.add(record);
            return rejections.reject(
                    record,
                    new UndeliverableException(
                            Reason.RETAINED_FULL, "it cannot be retained, since limits.retained is reached"));
        }

        @Override
        public boolean goesAlone(ConsumerRecord<byte[], byte[]> record) {
            return route.mapper().needsSearch(record);
        }

        @Override
        public void startAgain() {
            sequence = context.newSequence();
        }
    }

    private CompletionStage<Boolean> clear(
            RecordMapper.Search search,
            ConsumerRecord<byte[], byte[]> tombstone,
            Function<Message, CompletionStage<Boolean>> send) {
        return context.findRetained(search.filter(), search.test())
                .thenCompose(found -> CompletableFuture.allOf(found.stream()
                        .map(value -> send.apply(route.mapper().toMessage(tombstone, value.topic()))
                                .toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new)))
                .thenApply(cleared -> true);
    }

    /** A tombstone is never too old: skipping it would leave the value that it deletes. */
    private boolean isStale(ConsumerRecord<byte[], byte[]> record) {
        Duration maxAge = route.maxAge();
        return maxAge != null
                && record.value() != null
                && record.timestamp() != ConsumerRecord.NO_TIMESTAMP
                && record.timestamp() < System.currentTimeMillis() - maxAge.toMillis();
    }

    private CompletableFuture<RecordOutcome> refused(ConsumerRecord<byte[], byte[]> record, Throwable failure) {
        if (failure.getCause() instanceof PublishException refusal
                && refusal.reason() == PublishException.Reason.TOO_LARGE) {
            return rejections.reject(
                    record, new UndeliverableException(Reason.TOO_LARGE, String.valueOf(refusal.getMessage())));
        }
        meters.error(RouteError.PUBLISH, failure);
        return CompletableFuture.failedFuture(failure);
    }
}
