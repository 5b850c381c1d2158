package io.skipcast.node.membership;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * Holds back answers while the broker may not give them. An answer that needs the disk passes here after its write, so
 * whatever is acknowledged was on the standby before anyone could promote that.
 */
public final class LeaseGate {
    private final BooleanSupplier serving;
    private final Deque<Runnable> waiting = new ArrayDeque<>();

    public LeaseGate(BooleanSupplier serving) {
        this.serving = serving;
    }

    public boolean now() {
        return serving.getAsBoolean();
    }

    /** Runs an action as soon as the broker serves, in the order of the calls. */
    public void then(Runnable action) {
        if (waiting.isEmpty() && now()) {
            action.run();
        } else {
            waiting.add(action);
        }
    }

    /** False if there was nothing that could run. */
    public boolean release() {
        boolean any = false;
        while (!waiting.isEmpty() && now()) {
            waiting.removeFirst().run();
            any = true;
        }
        return any;
    }
}
