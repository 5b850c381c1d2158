package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("sim.first", 0);
    private static final long SEEDS = Long.getLong("sim.seeds", 200);

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void theGuaranteesHoldUnderFaults() {
        List<Simulation.Summary> runs = new ArrayList<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            Simulation simulation = new Simulation(seed, Sabotage.NONE);
            try {
                runs.add(simulation.run());
            } catch (AssertionError e) {
                System.out.println(simulation.transcript());
                throw e;
            }
        }
        System.out.printf(
                "%d seeds on %s brokers: %d views, %d deliveries, %d sessions moved, %d adopted, "
                        + "%d messages resent, %d refused, %d times pushed back, %d files mended%n",
                runs.size(),
                runs.stream()
                        .map(Simulation.Summary::brokers)
                        .distinct()
                        .sorted()
                        .toList(),
                sum(runs, Simulation.Summary::views),
                sum(runs, Simulation.Summary::deliveries),
                sum(runs, Simulation.Summary::sessionsMoved),
                sum(runs, Simulation.Summary::sessionsAdopted),
                sum(runs, Simulation.Summary::resent),
                sum(runs, Simulation.Summary::refused),
                sum(runs, Simulation.Summary::congestions),
                sum(runs, Simulation.Summary::filesMended));
        assertThat(sum(runs, Simulation.Summary::deliveries)).isPositive();
    }

    /**
     * A refused QoS 2 message around a crash, twice. A minority that installed a view which the majority passed over. A
     * shard that is due to go home to a broker that has just lost power.
     */
    @ParameterizedTest
    @ValueSource(longs = {3_101, 7_577, 8_357, 9_061})
    void theGuaranteesHoldOnSeedsWithRareRaces(long seed) {
        assertThat(new Simulation(seed, Sabotage.NONE).run().deliveries()).isPositive();
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 0; seed < 3; seed++) {
            assertThat(new Simulation(seed, Sabotage.NONE).run()).isEqualTo(new Simulation(seed, Sabotage.NONE).run());
        }
    }

    private static long sum(List<Simulation.Summary> runs, ToLongFunction<Simulation.Summary> figure) {
        return runs.stream().mapToLong(figure).sum();
    }
}
