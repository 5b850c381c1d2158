package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.queue.QueueBudget;
import java.util.ArrayDeque;
import java.util.Deque;

/** The new messages that a caught-up session has no room for yet. They are in the log too, so it may let go of them. */
final class CollectedRuns {
    private static final long MAX_BYTES = 4 << 20;

    /** What is left of one run. */
    static final class Rest {
        final Run run;
        final DeliveryOptions options;
        int from;

        private Rest(Run run, int from, DeliveryOptions options) {
            this.run = run;
            this.from = from;
            this.options = options;
        }
    }

    private final Deque<Rest> rests = new ArrayDeque<>(0);
    private final QueueBudget budget;
    private long bytes;

    CollectedRuns(QueueBudget budget) {
        this.budget = budget;
    }

    boolean isEmpty() {
        return rests.isEmpty();
    }

    /** False if the session, or the broker, holds too much already. */
    boolean add(Run run, int from, DeliveryOptions options) {
        if (bytes >= MAX_BYTES || !run.hold(budget)) {
            return false;
        }
        rests.add(new Rest(run, from, options));
        bytes += run.bytes();
        return true;
    }

    Rest first() {
        return rests.getFirst();
    }

    void removeFirst() {
        Run run = rests.removeFirst().run;
        bytes -= run.bytes();
        run.letGo(budget);
    }

    void clear() {
        while (!isEmpty()) {
            removeFirst();
        }
    }
}
