package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Message;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.kafka.OutRoute.Publish;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Makes an out route's records, and hands them to its topic's writer. It is called on event loops, and never waits. */
final class RouteWriter {
    private static final String TOPIC_HEADER = "mqtt.topic";

    private final OutRoute route;
    private final OwnRecords ownRecords;
    private final TopicWriter writer;
    private final Rejections rejections;
    private final RouteMeters meters;

    /** Why the last write failed, or empty if it did not. */
    private volatile String lastFailure = "";

    RouteWriter(OutRoute route, OwnRecords ownRecords, TopicWriter writer, Rejections rejections, RouteMeters meters) {
        this.route = route;
        this.ownRecords = ownRecords;
        this.writer = writer;
        this.meters = meters;
        this.rejections = rejections;
        meters.pendingBytes(writer::pendingBytes);
        meters.states(List.of(Progress.State.RUNNING, Progress.State.BLOCKED), () -> stateFor(cause()));
    }

    boolean wants(String topic) {
        return route.filter().matches(topic);
    }

    /** Counts a message that an in route published, which is never written back. */
    void skipOwn() {
        meters.count(RecordOutcome.OWN);
    }

    CompletableFuture<?> write(Message message, Origin origin) {
        Publish publish = new Publish(message, origin);
        boolean clearsRetained = message.retain() && message.payload().length == 0;
        byte[] key = route.key().toBytes(publish);
        byte[] value = clearsRetained ? null : message.payload();
        return writer.write(key, value, headers(publish))
                .handle((written, failure) -> {
                    if (failure instanceof RecordTooLargeException || failure instanceof InvalidRecordException) {
                        return refuse(
                                new Rejections.Letter(
                                        key,
                                        value,
                                        headers(publish),
                                        Map.of("topic", route.topic()),
                                        "a message for " + route.topic()),
                                failure);
                    }
                    meters.count(failure == null ? RecordOutcome.DELIVERED : RecordOutcome.DROPPED);
                    // The broker logs this, so it must not carry the cause and its secrets.
                    String why = failure == null
                            ? ""
                            : meters.error(
                                    failure instanceof TopicWriter.FullException
                                            ? RouteError.BUFFER_FULL
                                            : RouteError.PRODUCE,
                                    failure);
                    lastFailure = why;
                    return failure == null
                            ? CompletableFuture.completedFuture(null)
                            : CompletableFuture.failedFuture(
                                    new BrokerException("Kafka route " + route.name() + ": " + why));
                })
                .thenCompose(outcome -> outcome);
    }

    /** Kafka would refuse it every time, so its publisher must not be made to send it again. */
    private CompletableFuture<Object> refuse(Rejections.Letter letter, Throwable failure) {
        String why = meters.describe(failure);
        return rejections
                .reject(
                        letter,
                        new UndeliverableException(
                                failure instanceof RecordTooLargeException
                                        ? UndeliverableException.Reason.TOO_LARGE
                                        : UndeliverableException.Reason.INVALID,
                                why))
                .thenApply(outcome -> {
                    meters.count(outcome);
                    throw new Sink.RefusedException("Kafka route " + route.name() + ": " + why);
                });
    }

    private String cause() {
        return lastFailure.isEmpty() && writer.isStalled()
                ? "Kafka has acknowledged nothing for " + TopicWriter.STALL.toSeconds() + " s"
                : lastFailure;
    }

    private static Progress.State stateFor(String cause) {
        return cause.isEmpty() ? Progress.State.RUNNING : Progress.State.BLOCKED;
    }

    Map<String, Object> status() {
        Map<String, Object> status = meters.status();
        String cause = cause();
        status.put("state", RouteMeters.label(stateFor(cause)));
        status.put("cause", cause);
        status.put("topic", route.topic());
        status.put("pendingBytes", writer.pendingBytes());
        return status;
    }

    /** A publisher's own properties cannot pose as the headers that the bridge or the operator sets. */
    private Headers headers(Publish publish) {
        Headers headers = new RecordHeaders();
        for (Message.UserProperty property : publish.message().userProperties()) {
            String name = property.name();
            if (!name.startsWith(OwnRecords.HEADER_PREFIX)
                    && !name.equals(TOPIC_HEADER)
                    && !route.headers().containsKey(name)) {
                headers.add(name, property.value().getBytes(UTF_8));
            }
        }
        headers.add(TOPIC_HEADER, publish.message().topic().getBytes(UTF_8));
        route.headers().forEach((name, template) -> {
            byte[] value = template.toBytes(publish);
            if (value != null) {
                headers.add(name, value);
            }
        });
        ownRecords.mark(headers);
        return headers;
    }
}
