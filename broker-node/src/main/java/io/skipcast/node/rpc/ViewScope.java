package io.skipcast.node.rpc;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * All that belongs to one view: its open requests, its callbacks and the protocols' state. Installing a view makes a new
 * scope, and whatever was in the old one is gone with it, so no protocol has to remember to cancel anything.
 */
public final class ViewScope {
    record Asked(long to, Class<? extends Record> answerType, Consumer<Record> onAnswer) {}

    final long number;
    final List<Long> members;
    final Map<Long, Asked> asked = new HashMap<>();
    private boolean ended;

    ViewScope(long number, List<Long> members) {
        this.number = number;
        this.members = members;
    }

    public boolean ended() {
        return ended;
    }

    /** Wraps a callback so that it does nothing once this view has ended. */
    public Runnable guard(Runnable action) {
        return () -> {
            if (!ended) {
                action.run();
            }
        };
    }

    void end() {
        ended = true;
    }
}
