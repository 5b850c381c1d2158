package io.skipcast.broker.internal.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacerTest {
    private final Queue<Runnable> thread = new ArrayDeque<>();
    private final Queue<Runnable> node = new ArrayDeque<>();
    private final Queue<Runnable> rests = new ArrayDeque<>();
    private final List<Integer> done = new ArrayList<>();
    private final Pacer pacer = new Pacer(thread::add, node::add, (delay, task) -> rests.add(task));

    @Test
    void aCrowdGoesInOrderAndEachBatchWaitsForTheNodeAndARest() {
        List<Integer> steps = IntStream.range(0, 3 * Pacer.BATCH_STEPS).boxed().toList();
        steps.forEach(step -> pacer.execute(() -> done.add(step)));

        runAll(thread);
        assertThat(done).hasSizeBetween(1, Pacer.BATCH_STEPS);
        while (done.size() < steps.size()) {
            int before = done.size();
            assertThat(rests).isEmpty();
            runAll(node);
            runAll(thread);
            assertThat(done).hasSize(before);
            rests.remove().run();
            assertThat(done).hasSizeBetween(before + 1, before + Pacer.BATCH_STEPS);
        }
        assertThat(done).isEqualTo(steps);
    }

    @Test
    void aLoneReplayNeverRests() {
        for (int page = 0; page < 3; page++) {
            pacer.execute(() -> done.add(done.size()));
            runAll(node);
            runAll(thread);
        }
        assertThat(done).containsExactly(0, 1, 2);
        assertThat(rests).isEmpty();
    }

    private static void runAll(Queue<Runnable> tasks) {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }
}
