package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's SUBSCRIBE and UNSUBSCRIBE packets, from their checks to their answers. */
final class SubscriptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionHandler.class);
    private static final int MAX_PENDING_BYTES = 1 << 20;
    private static final int FILTER_OVERHEAD_BYTES = 128;

    private final ClientConnection connection;
    private final NodeHandoff node;
    private final Permissions permissions;
    private final ConnectionHooks hooks;

    // Linked, because they are nearly always empty.
    private final Queue<Subscribing> subscribing = new LinkedList<>();
    private final Queue<List<Filter>> unsubscribing = new LinkedList<>();
    private int pendingBytes;

    /** A request, with the SUBACK code of each filter so far. The node has those whose code is not a failure. */
    private record Subscribing(List<SubscribeOptions> requested, int[] codes, int weight) {}

    SubscriptionHandler(ClientConnection connection, NodeHandoff node, Admission.Granted granted) {
        this.connection = connection;
        this.node = node;
        this.permissions = granted.permissions();
        this.hooks = granted.hooks();
    }

    boolean hasRoom() {
        return pendingBytes < MAX_PENDING_BYTES;
    }

    boolean allAnswered() {
        return pendingBytes == 0;
    }

    void subscribe(int packetId, List<SubscribeOptions> requested) {
        int[] codes = requested.stream().mapToInt(this::check).toArray();
        List<CompletableFuture<?>> verdicts = new ArrayList<>();
        for (int i = 0; i < codes.length; i++) {
            CompletionStage<Boolean> verdict = granted(codes[i]) ? hooks.authorize(requested.get(i)) : null;
            if (verdict != null) {
                verdicts.add(denyUnless(verdict, codes, i));
            }
        }
        CompletionStage<Boolean> judged = CompletableFuture.allOf(verdicts.toArray(CompletableFuture[]::new))
                .thenApply(all -> true);
        connection.await(judged, true, done -> forward(packetId, requested, codes));
    }

    void subscribed(int packetId, List<Boolean> withinLimit) {
        Subscribing request = subscribing.remove();
        int[] codes = request.codes;
        Iterator<Boolean> answers = withinLimit.iterator();
        for (int i = 0; i < codes.length; i++) {
            if (granted(codes[i]) && !answers.next()) {
                codes[i] = Reason.QUOTA_EXCEEDED.code();
                connection.logRefusal(
                        "SUBSCRIBE",
                        request.requested.get(i).filter()
                                + " would pass limits.subscriptions or limits.session-memory");
                connection.services().stats().add(Count.REFUSED_SUBSCRIPTIONS, 1);
            }
        }
        Properties properties = new Properties();
        connection
                .sender()
                .control(out -> PacketEncoder.suback(out, connection.version(), packetId, codes, properties));
        answered(request.weight);
        for (int i = 0; i < codes.length; i++) {
            SubscribeOptions subscription = request.requested.get(i);
            if (granted(codes[i])) {
                connection.tell(() -> hooks.subscribed(subscription));
            }
        }
    }

    void unsubscribe(int packetId, List<Filter> filters) {
        int weight = weight(filters.stream());
        unsubscribing.add(filters);
        pendingBytes += weight;
        node.unsubscribe(packetId, filters, weight);
    }

    void unsubscribed(int packetId, List<Boolean> existed) {
        List<Filter> filters = unsubscribing.remove();
        int[] codes = existed.stream()
                .mapToInt(was -> (was ? Reason.SUCCESS : Reason.NO_SUBSCRIPTION_EXISTED).code())
                .toArray();
        connection.sender().control(out -> PacketEncoder.unsuback(out, connection.version(), packetId, codes));
        answered(weight(filters.stream()));
        for (int i = 0; i < codes.length; i++) {
            Filter filter = filters.get(i);
            if (existed.get(i)) {
                connection.tell(() -> hooks.unsubscribed(filter));
            }
        }
    }

    private int check(SubscribeOptions subscription) {
        Filter filter = subscription.filter();
        int utf8Bytes = filter.toString().getBytes(UTF_8).length;
        if (!TopicRules.withinLimits(filter.pattern(), utf8Bytes, connection.services())) {
            connection.logRefusal("SUBSCRIBE", "a filter is over limits.topic-length or limits.topic-levels");
            return Reason.TOPIC_FILTER_INVALID.code();
        }
        if (connection.services().options().refusedFilters().contains(filter.pattern())) {
            connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            connection.logRefusal("SUBSCRIBE", "mqtt.refused-filters lists " + filter.pattern());
            return Reason.UNSPECIFIED_ERROR.code();
        }
        try {
            if (FilterOptions.parse(subscription.query()).from() != null) {
                throw new IllegalArgumentException("no route with replay covers " + filter);
            }
        } catch (IllegalArgumentException e) {
            connection.logRefusal("SUBSCRIBE", String.valueOf(e.getMessage()));
            return Reason.IMPLEMENTATION_SPECIFIC_ERROR.code();
        }
        return permissions.maySubscribe(filter) ? subscription.qos() : Reason.NOT_AUTHORIZED.code();
    }

    private static CompletableFuture<?> denyUnless(CompletionStage<Boolean> verdict, int[] codes, int index) {
        CompletableFuture<Boolean> noted = new CompletableFuture<>();
        verdict.whenComplete((allowed, failure) -> {
            if (failure != null) {
                LOG.warn("A subscription was denied because its check failed", failure);
            }
            if (!Boolean.TRUE.equals(allowed)) {
                codes[index] = Reason.NOT_AUTHORIZED.code();
            }
            noted.complete(true);
        });
        return noted;
    }

    /** Even a request with nothing left in it goes through the node, which keeps the answers in order. */
    private void forward(int packetId, List<SubscribeOptions> requested, int[] codes) {
        List<SubscribeOptions> allowed = new ArrayList<>();
        for (int i = 0; i < codes.length; i++) {
            if (granted(codes[i])) {
                allowed.add(requested.get(i));
            } else if (codes[i] == Reason.NOT_AUTHORIZED.code()) {
                connection.logRefusal(
                        "SUBSCRIBE",
                        "it may not subscribe to " + requested.get(i).filter());
                connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            }
        }
        int weight = weight(requested.stream().map(SubscribeOptions::filter));
        subscribing.add(new Subscribing(requested, codes, weight));
        pendingBytes += weight;
        node.subscribe(packetId, allowed, weight);
    }

    private void answered(int weight) {
        if (!hasRoom()) {
            connection.resumeLater();
        }
        pendingBytes -= weight;
    }

    private static boolean granted(int code) {
        return code < Reason.FIRST_FAILURE;
    }

    private static int weight(Stream<Filter> filters) {
        return filters.mapToInt(filter -> FILTER_OVERHEAD_BYTES
                        + filter.pattern().length()
                        + filter.group().length())
                .sum();
    }
}
