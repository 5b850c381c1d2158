package io.skipcast.node.rpc;

/** Runs an action once every step that was added has finished, and not before {@link #start}. */
public final class Countdown {
    private final Runnable action;
    private int left = 1;

    public Countdown(Runnable action) {
        this.action = action;
    }

    /** Adds a step, and returns what to run when it finishes. */
    public Runnable add() {
        left++;
        return this::finishStep;
    }

    /** Says that every step has been added. */
    public void start() {
        finishStep();
    }

    private void finishStep() {
        if (--left == 0) {
            action.run();
        }
    }
}
