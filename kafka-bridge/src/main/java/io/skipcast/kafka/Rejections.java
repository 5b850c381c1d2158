package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Deals with the records that an in route cannot deliver: to its dead-letter topic, or else to the log. */
final class Rejections {
    private static final String HEADER = OwnRecords.HEADER_PREFIX + "dead-letter.";

    private final String route;
    private final @Nullable TopicWriter deadLetters;
    private final RouteMeters meters;

    Rejections(String route, @Nullable TopicWriter deadLetters, RouteMeters meters) {
        this.route = route;
        this.deadLetters = deadLetters;
        this.meters = meters;
    }

    /** The future fails while Kafka is away. A topic that refuses the letter for good does not stop the route. */
    CompletableFuture<Outcome> reject(ConsumerRecord<byte[], byte[]> record, UndeliverableException why) {
        TopicWriter writer = deadLetters;
        if (writer == null) {
            return CompletableFuture.completedFuture(report(record, why, Outcome.DROPPED));
        }
        return writer.write(
                        record.key(),
                        record.value(),
                        explain(record, why, new RecordHeaders(record.headers().toArray())))
                .exceptionallyCompose(failure -> failure instanceof RecordTooLargeException
                        ? writer.write(null, new byte[0], explain(record, why, truncated()))
                        : CompletableFuture.failedFuture(failure))
                .thenApply(written -> Outcome.DEAD_LETTERED)
                .exceptionallyCompose(this::notWritten)
                .thenApply(outcome -> report(record, why, outcome));
    }

    private CompletableFuture<Outcome> notWritten(Throwable failure) {
        meters.error("dead-letter", failure);
        Throwable cause = failure.getCause();
        boolean forGood = cause instanceof InvalidTopicException
                || cause instanceof TopicAuthorizationException
                || cause instanceof InvalidRecordException
                || cause instanceof RecordTooLargeException;
        return forGood ? CompletableFuture.completedFuture(Outcome.DROPPED) : CompletableFuture.failedFuture(failure);
    }

    private Outcome report(ConsumerRecord<?, ?> record, UndeliverableException why, Outcome outcome) {
        meters.rejected(
                why.reason(),
                () -> "%s offset %d of %s-%d: %s"
                        .formatted(
                                RouteMeters.label(outcome),
                                record.offset(),
                                record.topic(),
                                record.partition(),
                                why.getMessage()));
        return outcome;
    }

    private static Headers truncated() {
        return new RecordHeaders().add(HEADER + "truncated", "true".getBytes(UTF_8));
    }

    private Headers explain(ConsumerRecord<?, ?> record, UndeliverableException why, Headers headers) {
        BiConsumer<String, Object> put = (name, value) -> headers.remove(HEADER + name)
                .add(HEADER + name, value.toString().getBytes(UTF_8));
        put.accept("reason", RouteMeters.label(why.reason()));
        put.accept("detail", String.valueOf(why.getMessage()));
        put.accept("route", route);
        put.accept("topic", record.topic());
        put.accept("partition", record.partition());
        put.accept("offset", record.offset());
        return headers;
    }
}
