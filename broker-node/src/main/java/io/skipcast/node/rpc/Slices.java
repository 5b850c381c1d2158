package io.skipcast.node.rpc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Spreads long jobs over turns, so that other clients are served in between. The jobs take a few steps each, in rotation. */
public final class Slices {
    /** A job takes this many steps at once, so a short one never waits for a long one. */
    public static final int FIRST_STEPS = 64;

    private static final int STEPS_PER_TURN = 1_000;

    /** With one step each, every client of a storm would have its socket written in every turn. */
    private static final int MAX_STEPS_IN_A_ROW = 64;
    /** The jobs share this many steps in each rotation, so that a new one waits only a few turns for its first. */
    private static final int STEPS_PER_ROTATION = 4 * STEPS_PER_TURN;

    private final Deque<BooleanSupplier> jobs = new ArrayDeque<>();
    private final List<Runnable> forNextTurn = new ArrayList<>();
    private final Deque<Runnable> due = new ArrayDeque<>();
    private int stepsLeft = STEPS_PER_TURN;

    /** Runs {@code step} until it returns false, and never from this call. */
    public void add(BooleanSupplier step) {
        jobs.add(step);
    }

    /** The list must not change afterwards. */
    public <T> void forEach(List<T> items, Consumer<T> action) {
        Iterator<T> rest = items.iterator();
        for (int i = 0; i < FIRST_STEPS && rest.hasNext(); i++) {
            action.accept(rest.next());
        }
        if (rest.hasNext()) {
            add(() -> {
                action.accept(rest.next());
                return rest.hasNext();
            });
        }
    }

    public void nextTurn(Runnable action) {
        forNextTurn.add(action);
    }

    /** Takes the steps that this turn has room for. False if there were none. */
    public boolean advance() {
        boolean any = !due.isEmpty() || (stepsLeft > 0 && !jobs.isEmpty());
        while (!due.isEmpty()) {
            due.removeFirst().run();
        }
        while (stepsLeft > 0 && !jobs.isEmpty()) {
            int share = Math.max(1, Math.min(MAX_STEPS_IN_A_ROW, STEPS_PER_ROTATION / jobs.size()));
            BooleanSupplier step = jobs.removeFirst();
            boolean more = true;
            for (int run = Math.min(stepsLeft, share); more && run > 0; run--) {
                stepsLeft--;
                more = step.getAsBoolean();
            }
            if (more) {
                jobs.add(step);
            }
        }
        return any;
    }

    /** True if work is left for another turn. */
    public boolean endTurn() {
        stepsLeft = STEPS_PER_TURN;
        if (!forNextTurn.isEmpty()) {
            due.addAll(forNextTurn);
            forNextTurn.clear();
        }
        return !due.isEmpty() || !jobs.isEmpty();
    }
}
