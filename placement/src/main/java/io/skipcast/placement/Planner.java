package io.skipcast.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns load reports into a {@link Plan}. It keeps nothing between calls, so a new leader carries on from the last plan.
 *
 * @param unitFloor see {@link DelayModel#unitFloor}
 */
public record Planner(WidthPolicy policy, int unitFloor) {
    public Planner {
        Checks.that(unitFloor >= 1, "the unit floor must be at least 1, not %d", unitFloor);
    }

    public Planner(WidthPolicy policy) {
        this(policy, DelayModel.DEFAULT_UNIT_FLOOR);
    }

    public Plan plan(@Nullable Plan previous, Collection<LoadReport> reports, Costs costs) {
        return plan(previous, reports, costs, Map.of());
    }

    /**
     * @param reports one from each broker that may take subscribers; leave out a broker that is draining
     * @param subscriberMillisByTopic {@code t_p} for the topics that have their own
     */
    public Plan plan(
            @Nullable Plan previous,
            Collection<LoadReport> reports,
            Costs costs,
            Map<String, Double> subscriberMillisByTopic) {
        Checks.that(!reports.isEmpty(), "a plan needs a report from at least one broker");
        Plan last = previous != null
                ? previous
                : Plan.even(reports.stream().map(LoadReport::broker).toList());
        Census census = new Census(reports, last);
        DelayModel model = new DelayModel(costs, census.brokers.size(), census.subscribers, unitFloor);

        List<TopicLayout> topics = new ArrayList<>();
        for (Census.TopicCount count : census.named) {
            double subscriberMillis = subscriberMillisByTopic.getOrDefault(count.topic(), costs.subscriberMillis());
            topics.add(layOut(count, model.withSubscriberMillis(subscriberMillis), last, census.brokers));
        }
        long smallestNamed = census.named.stream()
                .mapToLong(Census.TopicCount::subscribers)
                .min()
                .orElse(1);
        UnnamedTopics unnamed = new UnnamedTopics(census.brokers, census.unnamed, smallestNamed, model.unit(), last);
        new Packing(topics, unnamed, census.pinned, unitFloor).pack();

        return new Plan(
                last.version() + 1,
                new Plan.Basis(
                        census.subscribers, (int) Math.ceil(model.unit()), model.threshold(), unnamedDecidedBy()),
                unnamed.weights(),
                topics.stream().map(topic -> topic.toPlacement(census.brokers)).toList());
    }

    private TopicLayout layOut(Census.TopicCount count, DelayModel model, Plan last, List<String> brokers) {
        TopicPlan before = last.names(count.topic()) ? last.placement(count.topic()) : null;
        Decision decision = Hysteresis.decide(
                policy, count.topic(), count.subscribers(), model, before == null ? null : before.decision());
        TopicLayout layout = new TopicLayout(count.topic(), decision, model, count.held(), count.pinned());
        if (before != null) {
            layout.carryOver(before, brokers);
        }
        return layout;
    }

    /** The plan counts no subscribers for a topic that it does not name, so such a topic is under any threshold. */
    private DecidedBy unnamedDecidedBy() {
        return policy == StandardPolicy.THRESHOLD || policy == StandardPolicy.BARE_THRESHOLD
                ? DecidedBy.THRESHOLD
                : DecidedBy.POLICY;
    }
}
