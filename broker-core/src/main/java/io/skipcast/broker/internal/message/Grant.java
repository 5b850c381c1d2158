package io.skipcast.broker.internal.message;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a message goes to one subscriber: at its own QoS or {@code maxQos}, whichever is lower, and with its retain flag
 * only if {@code keepRetain}.
 */
public record Grant(int maxQos, boolean keepRetain, List<Integer> subscriptionIds) {
    private static final List<Grant> PLAIN = IntStream.range(0, 6)
            .mapToObj(i -> new Grant(i / 2, i % 2 == 1, List.of()))
            .toList();

    /** A subscription id of 0 means none. */
    public static Grant of(int maxQos, boolean keepRetain, int subscriptionId) {
        return subscriptionId == 0
                ? PLAIN.get(2 * maxQos + (keepRetain ? 1 : 0))
                : new Grant(maxQos, keepRetain, List.of(subscriptionId));
    }

    public int qos(Envelope message) {
        return Math.min(maxQos, message.qos());
    }

    public boolean retain(Envelope message) {
        return keepRetain && message.retain();
    }

    /** The grant of the single copy that two overlapping subscriptions share. */
    public Grant merge(Grant other) {
        List<Integer> ids = Stream.concat(subscriptionIds.stream(), other.subscriptionIds.stream())
                .toList();
        return new Grant(Math.max(maxQos, other.maxQos), keepRetain || other.keepRetain, ids);
    }
}
