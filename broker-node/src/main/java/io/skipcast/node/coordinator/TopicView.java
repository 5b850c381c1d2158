package io.skipcast.node.coordinator;

import io.skipcast.node.session.TopicSubscriptions;
import io.skipcast.placement.DecidedBy;
import io.skipcast.placement.Mode;
import java.util.List;
import java.util.Map;

/**
 * One topic, across the cluster.
 *
 * @param subscribers the clients that are placed by it now, each of which counts under one topic only
 * @param popularity their share of all subscribers
 * @param threshold the paper's {@code p*} for this topic, or 1 where there is none
 * @param brokers where the plan wants its subscribers
 * @param seated where they are, by broker name
 * @param publishesPerSecond sampled, and averaged over a few seconds
 * @param subscriptions all that match it, whichever topic their clients are placed by
 * @param subscribedOn where those are, by broker name
 */
public record TopicView(
        String topic,
        long subscribers,
        double popularity,
        double threshold,
        Mode mode,
        DecidedBy decidedBy,
        List<String> brokers,
        Map<String, Integer> seated,
        double publishesPerSecond,
        TopicSubscriptions subscriptions,
        Map<String, Integer> subscribedOn) {}
