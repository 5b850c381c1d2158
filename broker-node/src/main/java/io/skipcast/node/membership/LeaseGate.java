package io.skipcast.node.membership;

import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Holds back answers while the broker may not give them. The lease is read after a write has finished, so whatever is
 * acknowledged was in the replica before anyone could adopt from it.
 */
public final class LeaseGate {
    private final BooleanSupplier serving;
    private final TypedJournal ledger;
    private final Deque<Runnable> waiting = new ArrayDeque<>();

    public LeaseGate(BooleanSupplier serving, TypedJournal ledger) {
        this.serving = serving;
        this.ledger = ledger;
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

    /** Says, while the broker serves, whether all that was written so far could be stored. */
    public void afterSync(Consumer<Boolean> action) {
        ledger.journal().sync(stored -> then(() -> action.accept(stored)));
    }

    /** Like {@link #afterSync}, but waits out failed writes. */
    public void whenStored(Runnable action) {
        ledger.whenStored(() -> then(action));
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
