package io.skipcast.node.history;

import io.skipcast.node.client.Audience;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.options.Narrowing;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.where.Condition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The outputs of a group's live subscriptions. Those with the same condition share one audience, unless they are paced. */
final class LiveOutputs {
    private final Stats stats;
    private final Map<@Nullable Condition, Alike> byCondition = new LinkedHashMap<>(2);
    private final Set<ReplayOutput> paced = new LinkedHashSet<>(2);

    private record Alike(Narrowing narrowing, Audience audience, Map<ReplayOutput, Audience.Seat> seats) {}

    LiveOutputs(Stats stats) {
        this.stats = stats;
    }

    void add(ReplayOutput output) {
        if (output.isPaced()) {
            paced.add(output);
            return;
        }
        Alike alike = byCondition.computeIfAbsent(
                output.narrowing.where(), none -> new Alike(output.narrowing, new Audience(), new HashMap<>(2)));
        alike.seats.put(output, output.join(alike.audience));
    }

    void remove(ReplayOutput output) {
        if (paced.remove(output)) {
            return;
        }
        Alike alike = Objects.requireNonNull(byCondition.get(output.narrowing.where()));
        Objects.requireNonNull(alike.seats.remove(output)).leave();
        if (alike.seats.isEmpty()) {
            byCondition.remove(output.narrowing.where());
        }
    }

    /** The message bears its cursor. */
    void deliver(InternalMessage message) {
        if (!paced.isEmpty()) {
            paced.forEach(output -> output.deliver(message));
        }
        for (Alike alike : byCondition.values()) {
            if (alike.narrowing.matches(message)) {
                alike.audience.deliver(message);
            } else {
                stats.add(Count.MESSAGES_FILTERED, alike.seats.size());
            }
        }
    }
}
