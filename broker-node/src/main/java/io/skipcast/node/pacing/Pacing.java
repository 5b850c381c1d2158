package io.skipcast.node.pacing;

import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.stats.Stats;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What all of a broker's paced subscriptions share: the time, and the memory of its queues. */
public final class Pacing {
    /** Something that holds messages back. */
    interface Holder {
        void sendDue();
    }

    final Clock clock;
    final Stats stats;
    /** Those that may have something to do at a tick. */
    final Set<Holder> busy = new LinkedHashSet<>();

    private final QueueBudget queues;

    public Pacing(Clock clock, QueueBudget queues, Stats stats) {
        this.clock = clock;
        this.queues = queues;
        this.stats = stats;
    }

    /** One for each connection. */
    public Allowance newAllowance() {
        return new Allowance(this, queues);
    }

    public void tick() {
        List.copyOf(busy).forEach(Holder::sendDue);
    }
}
