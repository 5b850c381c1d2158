package io.skipcast.skipgraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChurnTest {
    private static final int SEEDS = Integer.getInteger("skipgraph.seeds", 45);

    @Test
    void nothingIsMissedUnderInsertsRemovalsAndJoins() {
        checkEverySeed(seed -> new Churn(seed).run(600));
    }

    @Test
    void survivorsRebuildAfterCrashesEvenInTheMiddleOfARebuild() {
        checkEverySeed(seed -> new Churn(seed)
                .run(150)
                .crashAndRebuild()
                .run(10)
                .crashAndRebuild()
                .run(150));
    }

    @Test
    void theOracleCatchesReadsThatPassThroughALeavingKey() {
        List<String> violations = LongStream.range(0, 500)
                .mapToObj(seed -> new Churn(seed).withoutParking().run(600).settleAndVerify().violations)
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());

        assertThat(violations).isNotEmpty().allMatch(violation -> violation.startsWith("missed"));
    }

    private static void checkEverySeed(LongFunction<Churn> scenario) {
        for (long seed = 0; seed < SEEDS; seed++) {
            try {
                Churn churn = scenario.apply(seed).settleAndVerify();
                assertThat(churn.violations).isEmpty();
                assertThat(churn.checkedKeys).isPositive();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Failed with seed " + seed, e);
            }
        }
    }
}
