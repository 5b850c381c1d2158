package io.skipcast.placement;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a topic's last decision for as long as the policy would still make it at a size and cost close by. */
final class Hysteresis {
    private static final double SIZE_MARGIN = 1.1;
    /** Narrower, because the threshold is exponential in the costs. */
    private static final double COST_MARGIN = 1.05;

    private Hysteresis() {}

    static Decision decide(
            WidthPolicy policy, String topic, long subscribers, DelayModel model, @Nullable Decision last) {
        Decision decision = policy.decide(topic, subscribers, model);
        if (last != null) {
            double cost = model.costs().subscriberMillis();
            Decision smaller = policy.decide(
                    topic,
                    Math.max(1, (long) (subscribers / SIZE_MARGIN)),
                    model.withSubscriberMillis(cost / COST_MARGIN));
            Decision larger = policy.decide(
                    topic, (long) Math.ceil(subscribers * SIZE_MARGIN), model.withSubscriberMillis(cost * COST_MARGIN));
            decision = closestTo(last, List.of(decision, smaller, larger));
        }
        return decision.withWidth(Math.min(decision.width(), model.widest(subscribers)));
    }

    private static Decision closestTo(Decision last, List<Decision> candidates) {
        List<Decision> sameMode = candidates.stream()
                .filter(candidate -> candidate.mode() == last.mode())
                .toList();
        if (sameMode.isEmpty()) {
            return candidates.get(0);
        }
        boolean widthStillFits = sameMode.stream().anyMatch(candidate -> candidate.width() <= last.width())
                && sameMode.stream().anyMatch(candidate -> candidate.width() >= last.width());
        return widthStillFits ? sameMode.get(0).withWidth(last.width()) : sameMode.get(0);
    }
}
