package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.transport.SubscribeRequest.Part;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's SUBSCRIBE and UNSUBSCRIBE packets, from their checks to their answers. A SUBSCRIBE is checked, judged by the
 * plugins, has its subscriptions with {@code from} opened, and then goes to the node.
 */
final class SubscriptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionHandler.class);
    private static final int MAX_PENDING_BYTES = 1 << 20;
    private static final int FILTER_OVERHEAD_BYTES = 128;

    private final ClientConnection connection;
    private final NodeHandoff node;
    private final Permissions permissions;
    private final ConnectionHooks hooks;

    private @Nullable ReplaySubscriptions replays;

    /** Null while every request has had its answer, which is nearly always. */
    private @Nullable Pending pending;

    /** {@code withdrawals} has an entry for each filter that the connection held, and not the session. */
    private record Unsubscribing(List<Filter> filters, Map<Filter, Runnable> withdrawals) {}

    /** The requests that are with the node. */
    private static final class Pending {
        final Queue<SubscribeRequest> subscribing = new ArrayDeque<>(1);
        final Queue<Unsubscribing> unsubscribing = new ArrayDeque<>(1);
        int bytes;
    }

    SubscriptionHandler(ClientConnection connection, AuthenticatedState client) {
        this.connection = connection;
        this.node = client.node();
        this.permissions = client.login();
        this.hooks = client.hooks();
    }

    boolean hasRoom() {
        return pending == null || pending.bytes < MAX_PENDING_BYTES;
    }

    boolean allAnswered() {
        return pending == null;
    }

    void subscribe(int packetId, List<SubscribeOptions> requested) {
        SubscribeRequest request = new SubscribeRequest(packetId, requested, this::sendSuback);
        for (Part part : request.parts) {
            if (part.isToCursors()) {
                part.code = Math.min(part.code, ReplaySubscriptions.MAX_QOS);
                replays().subscribeToCursors(part.options);
            }
        }
        judge(request, () -> openReplays(request));
    }

    /** Checks each filter and asks the plugins, and leaves the verdicts in the request. */
    void judge(SubscribeRequest request, Runnable next) {
        List<CompletableFuture<?>> verdicts = new ArrayList<>();
        for (Part part : request.parts) {
            CompletionStage<Boolean> verdict =
                    !part.isToCursors() && check(part) ? hooks.authorize(part.options) : null;
            if (verdict != null) {
                verdicts.add(denyUnless(verdict, part));
            }
        }
        afterAll(verdicts, next);
    }

    void subscribed(List<Boolean> withinLimit) {
        SubscribeRequest request = pending().subscribing.remove();
        Iterator<Boolean> answers = withinLimit.iterator();
        for (Part part : request.parts) {
            if (part.isOrdinary() && !answers.next()) {
                part.code = Reason.QUOTA_EXCEEDED.code();
                connection.logRefusal(
                        "SUBSCRIBE",
                        part.filter()
                                + " would pass limits.subscriptions, limits.per-user.subscriptions or limits.session-memory");
                connection.services().stats().add(Count.REFUSED_SUBSCRIPTIONS, 1);
            }
        }
        request.withdrawals.forEach(Runnable::run);
        request.answer.accept(request);
        if (connection.closed()) {
            return;
        }
        answered(weight(request));
        for (Part part : request.parts) {
            if (part.granted() && part.replay != null) {
                part.replay.start();
            }
            if (part.isToCursors()) {
                replays().startReports();
            } else if (part.granted()) {
                connection.tell(() -> hooks.subscribed(part.options));
            }
        }
    }

    private void sendSuback(SubscribeRequest request) {
        Properties properties = connection.wantsReasonStrings()
                ? request.properties(node.deliveries().maxPacketBytes())
                : new Properties();
        connection
                .sender()
                .control(out ->
                        PacketEncoder.suback(out, connection.version(), request.packetId, request.codes(), properties));
    }

    void unsubscribe(int packetId, List<Filter> filters) {
        Map<Filter, Runnable> withdrawals = new HashMap<>();
        filters.forEach(filter -> withdrawals.computeIfAbsent(filter, this::closeReplay));
        int weight = weight(filters);
        pending().unsubscribing.add(new Unsubscribing(filters, withdrawals));
        pending().bytes += weight;
        node.unsubscribe(packetId, filters, weight);
    }

    void unsubscribed(int packetId, List<Boolean> inSession) {
        Unsubscribing request = pending().unsubscribing.remove();
        request.withdrawals.values().forEach(Runnable::run);
        List<Filter> ended = new ArrayList<>();
        int[] codes = new int[inSession.size()];
        for (int i = 0; i < codes.length; i++) {
            Filter filter = request.filters.get(i);
            boolean existed = request.withdrawals.remove(filter) != null || inSession.get(i);
            codes[i] = (existed ? Reason.SUCCESS : Reason.NO_SUBSCRIPTION_EXISTED).code();
            if (existed && !filter.equals(ReplaySubscriptions.CURSORS)) {
                ended.add(filter);
            }
        }
        connection.sender().control(out -> PacketEncoder.unsuback(out, connection.version(), packetId, codes));
        answered(weight(request.filters));
        ended.forEach(filter -> connection.tell(() -> hooks.unsubscribed(filter)));
    }

    /** False if it is refused. */
    private boolean check(Part part) {
        Filter filter = part.filter();
        int utf8Bytes = filter.toString().getBytes(UTF_8).length;
        if (!TopicRules.withinLimits(filter.pattern(), utf8Bytes, connection.services())) {
            connection.logRefusal("SUBSCRIBE", "a filter is over limits.topic-length or limits.topic-levels");
            part.code = Reason.TOPIC_FILTER_INVALID.code();
        } else if (connection.services().options().refusedFilters().contains(filter.pattern())) {
            connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            connection.logRefusal("SUBSCRIBE", "mqtt.refused-filters lists " + filter.pattern());
            part.code = Reason.UNSPECIFIED_ERROR.code();
        } else if (!permissions.maySubscribe(filter)) {
            part.code = Reason.NOT_AUTHORIZED.code();
        } else {
            try {
                part.with = readOptions(part.options);
            } catch (IllegalArgumentException e) {
                refuse(part, Reason.IMPLEMENTATION_SPECIFIC_ERROR, String.valueOf(e.getMessage()));
            }
        }
        return part.granted();
    }

    private FilterOptions readOptions(SubscribeOptions subscription) {
        FilterOptions options = FilterOptions.parse(subscription.query());
        if (subscription.filter().pattern().startsWith("$with/")) {
            throw new IllegalArgumentException("$with comes once, and before any $share");
        }
        // A message goes to one member, on one broker, so what that member left out would be lost to the whole group.
        if (!subscription.query().isEmpty() && subscription.filter().shared()) {
            throw new IllegalArgumentException("a shared subscription cannot have from, where or max-rate");
        }
        // Such a client counts on its session to keep its subscriptions, and would miss messages without knowing.
        if (options.from() != null && node.deliveries().isStored() && !replays().reportsCursors()) {
            throw new IllegalArgumentException(
                    "a persistent session does not keep a subscription with from: use a clean "
                            + "session, or subscribe to $skipcast/cursor and subscribe again on each connection");
        }
        return options;
    }

    private void refuse(Part part, Reason reason, String cause) {
        part.code = reason.code();
        part.cause = cause;
        connection.logRefusal("SUBSCRIBE", part.filter() + ": " + cause);
    }

    private static CompletableFuture<?> denyUnless(CompletionStage<Boolean> verdict, Part part) {
        CompletableFuture<Boolean> noted = new CompletableFuture<>();
        verdict.whenComplete((allowed, failure) -> {
            if (failure != null) {
                LOG.debug("The check of a subscription failed", failure);
                part.code = Reason.UNSPECIFIED_ERROR.code();
                part.unjudged = true;
            } else if (!Boolean.TRUE.equals(allowed)) {
                part.code = Reason.NOT_AUTHORIZED.code();
            }
            noted.complete(true);
        });
        return noted;
    }

    private void openReplays(SubscribeRequest request) {
        List<CompletableFuture<?>> answers = new ArrayList<>();
        for (Part part : request.parts) {
            Start from = part.with.from();
            if (part.granted() && from != null) {
                part.code = Math.min(part.code, ReplaySubscriptions.MAX_QOS);
                part.replay = replays().open(part.options, from);
                answers.add(part.replay.answered);
            }
        }
        afterAll(answers, () -> forward(request));
    }

    /** Even a request with nothing left in it goes through the node, which keeps the answers in order. */
    void forward(SubscribeRequest request) {
        List<SubscribeOptions> ordinary = new ArrayList<>();
        for (Part part : request.parts) {
            Runnable withdrawal = null;
            if (part.isOrdinary()) {
                ordinary.add(part.options);
                withdrawal = closeReplay(part.filter());
            } else if (part.replay != null && part.replay.refusal != null) {
                refuse(
                        part,
                        ReplaySubscriptions.reason(part.replay.refusal),
                        ReplaySubscriptions.explain(part.replay.refusal));
            } else if (part.replay != null) {
                withdrawal = part.replay.withdrawReplaced;
            } else if (part.unjudged) {
                refuse(part, Reason.UNSPECIFIED_ERROR, "a plugin could not judge the subscription");
                connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            } else if (part.code == Reason.NOT_AUTHORIZED.code()) {
                connection.logRefusal("SUBSCRIBE", "it may not subscribe to " + part.filter());
                connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            }
            if (withdrawal != null) {
                request.withdrawals.add(withdrawal);
            }
        }
        int weight = weight(request);
        pending().subscribing.add(request);
        pending().bytes += weight;
        node.subscribe(request.packetId, ordinary, weight);
    }

    /** The client's later packets wait meanwhile. */
    private void afterAll(List<CompletableFuture<?>> steps, Runnable next) {
        if (steps.isEmpty()) {
            next.run();
            return;
        }
        connection.await(
                CompletableFuture.allOf(steps.toArray(CompletableFuture[]::new)).thenApply(all -> true),
                true,
                done -> next.run());
    }

    private ReplaySubscriptions replays() {
        if (replays == null) {
            replays = new ReplaySubscriptions(connection, node);
        }
        return replays;
    }

    private @Nullable Runnable closeReplay(Filter filter) {
        return replays == null ? null : replays.close(filter);
    }

    private void answered(int weight) {
        if (!hasRoom()) {
            connection.resumeLater();
        }
        Pending left = pending();
        left.bytes -= weight;
        if (left.subscribing.isEmpty() && left.unsubscribing.isEmpty()) {
            pending = null;
        }
    }

    private Pending pending() {
        if (pending == null) {
            pending = new Pending();
        }
        return pending;
    }

    private static int weight(SubscribeRequest request) {
        int weight = 0;
        for (Part part : request.parts) {
            weight += weight(part.filter()) + part.optionsWeight();
        }
        return weight;
    }

    private static int weight(List<Filter> filters) {
        return filters.stream().mapToInt(SubscriptionHandler::weight).sum();
    }

    private static int weight(Filter filter) {
        return FILTER_OVERHEAD_BYTES
                + filter.pattern().length()
                + filter.group().length();
    }
}
