package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.BrokerException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Deals with what a route cannot pass on: to its dead-letter topic, or else to the log. */
final class Rejections {
    private static final String HEADER = OwnRecords.HEADER_PREFIX + "dead-letter.";

    /** What was rejected. {@code origin} goes into headers, and {@code description} into the log. */
    record Letter(
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers headers,
            Map<String, Object> origin,
            String description) {}

    private final String route;
    private final @Nullable TopicWriter deadLetters;
    private final RouteMeters meters;

    Rejections(String route, @Nullable TopicWriter deadLetters, RouteMeters meters) {
        this.route = route;
        this.deadLetters = deadLetters;
        this.meters = meters;
    }

    CompletableFuture<RecordOutcome> reject(ConsumerRecord<byte[], byte[]> record, UndeliverableException why) {
        return reject(
                new Letter(
                        record.key(),
                        record.value(),
                        record.headers(),
                        Map.of("topic", record.topic(), "partition", record.partition(), "offset", record.offset()),
                        "offset %d of %s-%d".formatted(record.offset(), record.topic(), record.partition())),
                why);
    }

    /** The future fails for as long as the dead-letter topic does not take the letter, so nothing is dropped in its place. */
    CompletableFuture<RecordOutcome> reject(Letter letter, UndeliverableException why) {
        TopicWriter writer = deadLetters;
        if (writer == null) {
            return CompletableFuture.completedFuture(report(letter, why, RecordOutcome.DROPPED));
        }
        return writer.write(letter.key, letter.value, explain(letter, why, new RecordHeaders(letter.headers.toArray())))
                .exceptionallyCompose(failure -> failure instanceof RecordTooLargeException
                        ? writer.write(
                                null,
                                new byte[0],
                                explain(
                                        letter,
                                        why,
                                        new RecordHeaders().add(HEADER + "truncated", "true".getBytes(UTF_8))))
                        : CompletableFuture.failedFuture(failure))
                .handle((written, failure) -> {
                    if (failure != null) {
                        throw new BrokerException(meters.error(
                                RouteError.DEAD_LETTER,
                                new BrokerException("the dead letter cannot be written: " + meters.describe(failure))));
                    }
                    return report(letter, why, RecordOutcome.DEAD_LETTERED);
                });
    }

    private RecordOutcome report(Letter letter, UndeliverableException why, RecordOutcome outcome) {
        meters.rejected(
                why.reason(), () -> RouteMeters.label(outcome) + " " + letter.description + ": " + why.getMessage());
        return outcome;
    }

    private Headers explain(Letter letter, UndeliverableException why, Headers headers) {
        BiConsumer<String, Object> put = (name, value) -> headers.remove(HEADER + name)
                .add(HEADER + name, value.toString().getBytes(UTF_8));
        put.accept("reason", RouteMeters.label(why.reason()));
        put.accept("detail", String.valueOf(why.getMessage()));
        put.accept("route", route);
        new TreeMap<>(letter.origin).forEach(put);
        return headers;
    }
}
