package io.skipcast.broker.plugin;

import io.skipcast.broker.Plugin;

/** Decides over how many brokers a topic's subscribers spread, in place of {@code placement.policy}. */
public interface PlacementPolicy extends Plugin {
    /**
     * What the leader knows of a topic.
     *
     * @param allSubscribers the subscribers of all topics together
     * @param hopNanos what one hop between brokers costs
     * @param subscriberNanos what serving one subscriber costs
     */
    record Demand(
            String topic,
            long subscribers,
            long allSubscribers,
            int brokers,
            double hopNanos,
            double subscriberNanos) {}

    /**
     * Called on the leader for each large topic of each plan, also with figures near the real ones, so it
     * must be a pure function that answers at once.
     * The answer is kept between the
     * fewest brokers that hold the topic and all of them. If it throws, the topic is aggregated.
     */
    int brokersFor(Demand demand);
}
