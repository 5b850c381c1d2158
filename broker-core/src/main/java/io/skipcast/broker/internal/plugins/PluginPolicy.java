package io.skipcast.broker.internal.plugins;

import io.skipcast.broker.plugin.PlacementPolicy;
import io.skipcast.placement.DecidedBy;
import io.skipcast.placement.Decision;
import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Mode;
import io.skipcast.placement.WidthPolicy;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets the planner ask a plugin. */
record PluginPolicy(PluginRole<PlacementPolicy> role) implements WidthPolicy {
    private static final double NANOS_PER_MILLI = 1e6;

    @Override
    public Decision decide(String topic, long subscribers, DelayModel model) {
        PlacementPolicy.Demand demand = new PlacementPolicy.Demand(
                topic,
                subscribers,
                model.allSubscribers(),
                model.brokers(),
                model.costs().hopMillis() * NANOS_PER_MILLI,
                model.costs().subscriberMillis() * NANOS_PER_MILLI);
        AtomicInteger wanted = new AtomicInteger();
        if (role.host().running()) {
            role.host().tell("brokersFor", () -> wanted.set(role.plugin().brokersFor(demand)));
        }
        int narrowest = model.narrowest(subscribers);
        int width = Math.max(narrowest, Math.min(wanted.get(), model.widest(subscribers)));
        return new Decision(width > narrowest ? Mode.DISTRIBUTED : Mode.AGGREGATED, DecidedBy.POLICY, width);
    }
}
