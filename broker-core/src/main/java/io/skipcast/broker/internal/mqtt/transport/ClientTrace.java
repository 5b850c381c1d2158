package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketSummary;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.client.TracePage.Kind;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.LogText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The latest events of one followed client. It never holds a payload, a password or a token. For any thread. */
final class ClientTrace {
    static final int MAX_EVENTS = 2_000;
    private static final int MAX_TEXT_CHARS = 300;
    private static final int MAX_LISTED = 10;

    private final Deque<TracePage.Event> events = new ArrayDeque<>();
    private long count;

    synchronized TracePage read(long from) {
        long unread = Math.max(0, count - from);
        long kept = Math.min(unread, events.size());
        return new TracePage(events.stream().skip(events.size() - kept).toList(), unread - kept, count);
    }

    synchronized void add(Kind kind, String text) {
        if (events.size() == MAX_EVENTS) {
            events.removeFirst();
        }
        String clipped = text.length() > MAX_TEXT_CHARS ? text.substring(0, MAX_TEXT_CHARS) + "..." : text;
        events.add(new TracePage.Event(System.currentTimeMillis(), kind, clipped));
        count++;
    }

    void connect(Connect packet, String address) {
        add(
                Kind.IN,
                "CONNECT %s from=%s clean-start=%s keep-alive=%d expiry=%d user=%s"
                        .formatted(
                                packet.version(),
                                address,
                                packet.cleanStart(),
                                packet.keepAliveSeconds(),
                                packet.sessionExpirySeconds(),
                                LogText.quote(packet.user())));
    }

    void publish(Kind direction, InternalMessage message, int qos, boolean retain, int packetId) {
        add(
                direction,
                "PUBLISH" + (packetId == 0 ? "" : " id=" + packetId) + " qos=" + qos + (retain ? " retain " : " ")
                        + describe(message));
    }

    void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
        list(
                "SUBSCRIBE id=" + packetId,
                subscriptions,
                each -> LogText.quote(each.filter().toString()) + " qos=" + each.qos());
    }

    void unsubscribe(int packetId, List<Filter> filters) {
        list("UNSUBSCRIBE id=" + packetId, filters, filter -> LogText.quote(filter.toString()));
    }

    void dropped(InternalMessage message, Drop reason) {
        add(Kind.DROPPED, reason.name().toLowerCase(Locale.ROOT) + " " + describe(message));
    }

    /** Takes any whole packet, and passes over the kinds that the methods above are told of. */
    void packet(Kind direction, Version version, byte[] bytes, int from, int to) {
        String summary = PacketSummary.of(version, bytes, from, to);
        if (summary != null) {
            add(direction, summary);
        }
    }

    private <T> void list(String heading, List<T> items, Function<T, String> describe) {
        add(
                Kind.IN,
                items.stream()
                        .limit(MAX_LISTED)
                        .map(describe)
                        .collect(Collectors.joining(", ", heading + " ", items.size() > MAX_LISTED ? ", ..." : "")));
    }

    private static String describe(InternalMessage message) {
        return "bytes=" + message.payload().length + " topic=" + LogText.quote(message.topic());
    }
}
