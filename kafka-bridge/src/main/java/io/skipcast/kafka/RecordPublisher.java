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
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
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
    /** Made once, since a lambda that captures {@code this} would be allocated for each record. */
    private final BiFunction<Boolean, @Nullable Throwable, RecordOutcome> whenAnswered =
            (retained, failure) -> deliveredUnless(failure);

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
    PartitionWindow.Publisher forPartition(
            TopicPartition id, PartitionRun run, LongPredicate isHistory, boolean keepsLastValues) {
        return new InOrder(new RecordSource(id), run, isHistory, keepsLastValues);
    }

    private final class InOrder implements PartitionWindow.Publisher {
        private final RecordSource source;
        private final PartitionRun run;
        private final LongPredicate isHistory;
        private final boolean keepsLastValues;

        /** Subscribers have had these, and only their dead letters failed, so another try does not publish them. */
        private final Set<ConsumerRecord<byte[], byte[]>> delivered = ConcurrentHashMap.newKeySet();

        private PublishSequence sequence = context.newSequence();

        /**
         * Whether the sequence holds records that need a flush. A sequence is for one thread at a time, and a tombstone's
         * search publishes on it from another. That happens only while nothing is held, so a flush then leaves it alone.
         */
        private boolean holding;

        InOrder(RecordSource source, PartitionRun run, LongPredicate isHistory, boolean keepsLastValues) {
            this.source = source;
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
            boolean live = success == RecordOutcome.DELIVERED && (delivered.isEmpty() || !delivered.contains(record));
            try {
                return goesAlone(record) ? conclude(record, success, clear(record, live)) : send(record, success, live);
            } catch (UndeliverableException e) {
                return rejections.reject(record, e);
            } catch (RegistryUnavailableException e) {
                meters.error(RouteError.SCHEMA_REGISTRY, e);
                return CompletableFuture.failedFuture(e);
            }
        }

        @Override
        public void flush() {
            if (holding) {
                holding = false;
                sequence.flush();
            }
        }

        private CompletableFuture<RecordOutcome> send(
                ConsumerRecord<byte[], byte[]> record, RecordOutcome success, boolean live)
                throws UndeliverableException, RegistryUnavailableException {
            Message message = route.mapper().toMessage(record, source);
            // A held record would wait for the next one's schema.
            if (!route.mapper().mayBlock()) {
                holding = true;
                sequence.hold();
            }
            CompletableFuture<Boolean> answer =
                    publish(message, live, run.of(record)).toCompletableFuture();
            // One that has nothing to retain, and was not refused at once, can no longer need a dead letter.
            return live && !message.retain() && !answer.isDone()
                    ? answer.handle(whenAnswered)
                    : conclude(record, success, answer);
        }

        private CompletionStage<Boolean> clear(ConsumerRecord<byte[], byte[]> tombstone, boolean live)
                throws UndeliverableException, RegistryUnavailableException {
            RecordMapper.Search search = route.mapper().setBy(tombstone);
            History.Position position = run.of(tombstone);
            return context.findRetained(search.filter(), search.test())
                    .thenCompose(found -> CompletableFuture.allOf(found.stream()
                            .map(value -> route.mapper().toMessage(tombstone, source, value.topic()))
                            .map(message -> publish(message, live, position).toCompletableFuture())
                            .toArray(CompletableFuture<?>[]::new)))
                    .thenApply(cleared -> true);
        }

        /** Takes the broker's answer on to the record's outcome, by way of a dead letter if need be. */
        private CompletableFuture<RecordOutcome> conclude(
                ConsumerRecord<byte[], byte[]> record, RecordOutcome success, CompletionStage<Boolean> retained) {
            return retained.handle((kept, failure) -> failure != null
                            ? refused(record, failure)
                            : kept ? CompletableFuture.completedFuture(success) : notRetained(record))
                    .thenCompose(outcome -> outcome)
                    .thenApply(outcome -> {
                        delivered.remove(record);
                        return outcome;
                    })
                    .toCompletableFuture();
        }

        private CompletionStage<Boolean> publish(Message message, boolean live, History.@Nullable Position position) {
            if (!live) {
                return sequence.retain(message);
            }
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

    private RecordOutcome deliveredUnless(@Nullable Throwable failure) {
        if (failure != null) {
            meters.error(RouteError.PUBLISH, failure);
            throw new CompletionException(failure);
        }
        return RecordOutcome.DELIVERED;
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
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof PublishException refusal && refusal.reason() == PublishException.Reason.TOO_LARGE) {
            return rejections.reject(
                    record, new UndeliverableException(Reason.TOO_LARGE, String.valueOf(refusal.getMessage())));
        }
        meters.error(RouteError.PUBLISH, failure);
        return CompletableFuture.failedFuture(failure);
    }
}
