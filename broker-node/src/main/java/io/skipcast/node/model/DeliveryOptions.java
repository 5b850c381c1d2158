package io.skipcast.node.model;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a message goes to one subscriber: at its own QoS or {@code maxQos}, whichever is lower, and with its retain flag
 * only if {@code keepRetain}.
 *
 * @param sharedFilter the shared subscription that picked this subscriber, which gets the message back if the
 *     subscriber's session ends first; or empty
 * @param intervalMillis the least time between two messages of a topic, which the node sees to; or 0
 */
public record DeliveryOptions(
        int maxQos, boolean keepRetain, List<Integer> subscriptionIds, String sharedFilter, int intervalMillis) {
    private static final List<DeliveryOptions> PLAIN = IntStream.range(0, 6)
            .mapToObj(i -> new DeliveryOptions(i / 2, i % 2 == 1, List.of(), ""))
            .toList();

    public DeliveryOptions(int maxQos, boolean keepRetain, List<Integer> subscriptionIds, String sharedFilter) {
        this(maxQos, keepRetain, subscriptionIds, sharedFilter, 0);
    }

    /** A subscription id of 0 means none. */
    public static DeliveryOptions of(int maxQos, boolean keepRetain, int subscriptionId) {
        return subscriptionId == 0
                ? PLAIN.get(2 * maxQos + (keepRetain ? 1 : 0))
                : new DeliveryOptions(maxQos, keepRetain, List.of(subscriptionId), "");
    }

    public static DeliveryOptions of(SubscribeOptions subscription) {
        DeliveryOptions plain = of(subscription.qos(), subscription.retainAsPublished(), subscription.subscriptionId());
        return subscription.filter().shared()
                ? new DeliveryOptions(
                        plain.maxQos,
                        plain.keepRetain,
                        plain.subscriptionIds,
                        subscription.filter().toString())
                : plain;
    }

    public DeliveryOptions pacedAt(int millis) {
        return millis == intervalMillis
                ? this
                : new DeliveryOptions(maxQos, keepRetain, subscriptionIds, sharedFilter, millis);
    }

    public int qos(InternalMessage message) {
        return Math.min(maxQos, message.qos());
    }

    public boolean retain(InternalMessage message) {
        return keepRetain && message.retain();
    }

    public boolean shared() {
        return !sharedFilter.isEmpty();
    }

    /** For the retained messages that a new subscription is sent. */
    public DeliveryOptions keepingRetain() {
        return new DeliveryOptions(maxQos, true, subscriptionIds, "", intervalMillis);
    }

    /** The options of the single copy that two overlapping subscriptions share. */
    public DeliveryOptions merge(DeliveryOptions other) {
        List<Integer> ids = Stream.concat(subscriptionIds.stream(), other.subscriptionIds.stream())
                .toList();
        return new DeliveryOptions(
                Math.max(maxQos, other.maxQos),
                keepRetain || other.keepRetain,
                ids,
                "",
                Math.min(intervalMillis, other.intervalMillis));
    }
}
