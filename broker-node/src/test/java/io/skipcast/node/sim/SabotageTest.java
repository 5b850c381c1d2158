package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SabotageTest {
    @ParameterizedTest
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void theCheckerCatchesAMissingSafeguard(Sabotage sabotage) {
        // About one churn seed in a hundred needs the parking rule, so that search starts at one that does.
        long first = sabotage == Sabotage.NO_PARKING ? 3_288 : 0;
        int step = sabotage == Sabotage.NO_PARKING ? Simulation.CHURN_EVERY : 1;
        Optional<String> caught = LongStream.range(0, 300)
                .mapToObj(seed -> violation(first + step * seed, sabotage))
                .flatMap(Optional::stream)
                .findFirst();

        assertThat(caught).isPresent();
        System.out.println(sabotage + " is caught. " + caught.get());
    }

    /** Only a broken guarantee counts, not an exception, and only if the seed passes without the sabotage. */
    private static Optional<String> violation(long seed, Sabotage sabotage) {
        try {
            new Simulation(seed, sabotage).run();
            return Optional.empty();
        } catch (AssertionError e) {
            new Simulation(seed, Sabotage.NONE).run();
            return e.getCause() instanceof AssertionError
                    ? e.getMessage().lines().findFirst()
                    : Optional.empty();
        }
    }
}
