package io.skipcast.node.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlicesTest {
    private final Slices slices = new Slices();

    @ParameterizedTest
    @ValueSource(ints = {10, 100, 1_000, 3_000})
    void aShortJobWaitsOnlyAFewTurnsBehindLongOnes(int longJobs) {
        for (int i = 0; i < longJobs; i++) {
            slices.add(() -> true);
        }
        boolean[] done = {false};
        slices.add(() -> {
            done[0] = true;
            return false;
        });

        for (int turn = 0; turn < 4; turn++) {
            slices.advance();
            slices.endTurn();
        }

        assertThat(done[0]).isTrue();
    }

    @Test
    void aFewJobsTakeTheirStepsInRuns() {
        List<String> steps = new ArrayList<>();
        slices.add(() -> steps.add("a"));
        slices.add(() -> steps.add("b"));

        slices.advance();

        assertThat(steps.indexOf("b")).isEqualTo(64);
    }
}
