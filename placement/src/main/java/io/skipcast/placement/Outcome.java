package io.skipcast.placement;

/**
 * What one way of placing subscribers costs, by the delay model. A topic's delay lasts until its last subscriber is
 * served, and leaves out the publisher's first hop.
 *
 * @param copiesPerPublish traffic: the copies sent between brokers for one publish, with topics published evenly and
 *     publishers on any broker
 */
public record Outcome(
        double brokersPerTopic,
        double meanDelayByTopicMillis,
        double meanDelayBySubscriberMillis,
        double worstDelayMillis,
        double copiesPerPublish) {}
