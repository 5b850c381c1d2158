package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.MessageProperties;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.MessageQueue;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One MQTT client's subscriptions with {@code from}, and its subscription to their cursors. All end with the connection. */
final class ReplaySubscriptions {
    static final Filter CURSORS = new Filter("$skipcast/cursor", "");

    /** The cursor is what makes a message arrive once, so QoS 2 would add nothing. */
    static final int MAX_QOS = 1;

    private final ClientConnection connection;
    private final NodeHandoff node;
    private final Map<Filter, Subscription> byFilter = new HashMap<>(2);
    private @Nullable DeliveryOptions reports;
    private boolean reporting;

    ReplaySubscriptions(ClientConnection connection, NodeHandoff node) {
        this.connection = connection;
        this.node = node;
    }

    /** The reason code of a refusal, or of the end of the connection. */
    static Reason reason(ReplayFailure failure) {
        return switch (failure.kind()) {
            case GAP, NO_HISTORY -> Reason.IMPLEMENTATION_SPECIFIC_ERROR;
            case LIMIT -> Reason.QUOTA_EXCEEDED;
            case UNAVAILABLE -> Reason.UNSPECIFIED_ERROR;
        };
    }

    /** Clients tell a gap from other refusals by how its reason string begins. */
    static String explain(ReplayFailure failure) {
        return (failure.kind() == ReplayFailure.Kind.GAP ? "gap: " : "") + failure.reason();
    }

    boolean reportsCursors() {
        return reports != null;
    }

    void subscribeToCursors(SubscribeOptions options) {
        reports = delivery(options);
    }

    /** Call once the SUBACK of {@link #subscribeToCursors} is on its way. */
    void startReports() {
        if (reports != null && !reporting) {
            reporting = true;
            byFilter.values().forEach(subscription -> subscription.onNode(ReplayHandle::reportProgress));
        }
    }

    Subscription open(SubscribeOptions options, Start from) {
        Subscription subscription = new Subscription(options.filter(), delivery(options));
        ReplayRequest request = new ReplayRequest(
                List.of(options.filter().pattern()), from, subscription.delivery, options.noLocal(), options.query());
        node.replay(request, subscription, handle -> subscription.handle = handle);
        return subscription;
    }

    /**
     * Ends the subscription to a filter, and gives null if there is none. Run the result just before the answer is sent: it takes
     * back the messages that still wait, so that none of them follows the answer.
     */
    @Nullable
    Runnable close(Filter filter) {
        if (filter.equals(CURSORS) && reports != null) {
            reports = null;
            reporting = false;
            return () -> {};
        }
        Subscription subscription = byFilter.remove(filter);
        if (subscription == null) {
            return null;
        }
        subscription.onNode(ReplayHandle::close);
        return () -> node.deliveries().withdraw(subscription::owns);
    }

    /** A new instance, by which its messages can be told from others. */
    private static DeliveryOptions delivery(SubscribeOptions options) {
        DeliveryOptions plain = DeliveryOptions.of(options);
        return new DeliveryOptions(Math.min(plain.maxQos(), MAX_QOS), plain.keepRetain(), plain.subscriptionIds(), "");
    }

    /** The listener's methods and the handle belong to the node's thread, and the rest to the connection's. */
    final class Subscription implements ReplayListener {
        /** Completes once it has either a first cursor or a refusal. */
        final CompletableFuture<Boolean> answered = new CompletableFuture<>();

        String firstCursor = "";

        @Nullable
        ReplayFailure refusal;

        /** What {@link #close} gave for the subscription that this one replaces. */
        @Nullable
        Runnable withdrawReplaced;

        private final Filter filter;
        private final DeliveryOptions delivery;

        /** The properties of its reports. They say the same as the payload, for clients that have no JSON parser. */
        private byte @Nullable [] reportProperties;

        private ReplayHandle handle = ReplayHandle.REFUSED;

        private Subscription(Filter filter, DeliveryOptions delivery) {
            this.filter = filter;
            this.delivery = delivery;
        }

        /** Call once its SUBACK is on its way. */
        void start() {
            onNode(ReplayHandle::start);
            if (reporting) {
                onNode(ReplayHandle::reportProgress);
            }
        }

        @Override
        public void opened(String cursor) {
            onConnection(() -> {
                withdrawReplaced = close(filter);
                byFilter.put(filter, this);
                firstCursor = cursor;
                answered.complete(true);
            });
        }

        @Override
        public void failed(ReplayFailure failure) {
            onConnection(() -> {
                if (!answered.isDone()) {
                    refusal = failure;
                    answered.complete(true);
                } else if (byFilter.get(filter) == this) {
                    // MQTT has no other way to say that a subscription has ended.
                    connection.closer().close(reason(failure), explain(failure));
                }
            });
        }

        @Override
        public void progressed(String cursor) {
            onConnection(() -> {
                if (reports != null && byFilter.get(filter) == this) {
                    node.deliveries().deliverOwn(report(cursor), reports);
                }
            });
        }

        /** A report that outlived the messages before it would move the client's cursor past them. */
        private boolean owns(MessageQueue.Item item) {
            return item.options == delivery || item.message.properties() == reportProperties;
        }

        private InternalMessage report(String cursor) {
            if (reportProperties == null) {
                List<UserProperty> pairs = List.of(new UserProperty("filter", filter.pattern()));
                reportProperties = new MessageProperties(true, "application/json", null, null, pairs).encode();
            }
            byte[] payload = JsonObject.of("filter", filter.pattern(), "cursor", cursor)
                    .toBuffer()
                    .getBytes();
            String topic = CURSORS.pattern();
            return new InternalMessage(
                            topic,
                            topic.getBytes(UTF_8),
                            payload,
                            MAX_QOS,
                            false,
                            reportProperties,
                            InternalMessage.NEVER_EXPIRES)
                    .withCursor(cursor);
        }

        private void onNode(Consumer<ReplayHandle> call) {
            node.loop().toNode().add(() -> call.accept(handle));
        }

        private void onConnection(Runnable task) {
            node.loop().fromNode().add(() -> connection.ifOpen(open -> task.run()));
        }
    }
}
