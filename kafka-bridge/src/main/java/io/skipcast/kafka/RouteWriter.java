package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Message;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.kafka.OutRoute.Publish;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Makes an out route's records, and hands them to its topic's writer. It is called on event loops, and never waits. */
final class RouteWriter {
    private static final String TOPIC_HEADER = "mqtt.topic";

    private final OutRoute route;
    private final OwnRecords ownRecords;
    private final TopicWriter writer;
    private final RouteMeters meters;

    RouteWriter(OutRoute route, OwnRecords ownRecords, TopicWriter writer, RouteMeters meters) {
        this.route = route;
        this.ownRecords = ownRecords;
        this.writer = writer;
        this.meters = meters;
        meters.pendingBytes(writer::pendingBytes);
    }

    boolean wants(String topic) {
        return route.filter().matches(topic);
    }

    /** Counts a message that an in route published, which is never written back. */
    void skipOwn() {
        meters.count(Outcome.OWN);
    }

    CompletableFuture<?> write(Message message, Origin origin) {
        Publish publish = new Publish(message, origin);
        boolean clearsRetained = message.retain() && message.payload().length == 0;
        return writer.write(route.key().toBytes(publish), clearsRetained ? null : message.payload(), headers(publish))
                .handle((written, failure) -> {
                    meters.count(failure == null ? Outcome.DELIVERED : Outcome.DROPPED);
                    if (failure != null) {
                        String kind = failure instanceof TopicWriter.FullException ? "buffer-full" : "produce";
                        // The broker logs this, so it must not carry the cause and its secrets.
                        throw new BrokerException("Kafka route " + route.name() + ": " + meters.error(kind, failure));
                    }
                    return written;
                });
    }

    Map<String, Object> status() {
        Map<String, Object> status = meters.status();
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
