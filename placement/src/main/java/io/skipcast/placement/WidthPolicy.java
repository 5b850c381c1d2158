package io.skipcast.placement;

/**
 * Decides how widely a topic is spread. The {@link Planner} picks the brokers.
 *
 * <p>A policy must be a pure function: the planner also asks about sizes and costs near the real ones, to tell a topic
 * that hovers at a boundary from one that has crossed it.
 */
@FunctionalInterface
public interface WidthPolicy {
    /** @param model the cluster, with this topic's own subscriber cost if it has one */
    Decision decide(String topic, long subscribers, DelayModel model);
}
