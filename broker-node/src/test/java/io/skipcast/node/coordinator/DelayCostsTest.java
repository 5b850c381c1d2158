package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelayCostsTest {
    /** The last column is the tree's depth, less the 1 − 1/n hops to a topic's only broker, at 12 ms each. */
    @ParameterizedTest
    @CsvSource({"2, 2, 6", "3, 2, 4", "4, 2, 15", "16, 2, 36.75", "4, 3, 3", "4, 1, 27"})
    void theModelChargesDistributingTheHopsThatItReallyAdds(int brokers, int treeDegree, double addedMillis) {
        DelayCosts costs = DelayCosts.ASSUMED.next(linksOf12Millis(brokers), PlacementOptions.DEFAULTS, treeDegree);

        assertThat(costs.costs().delayMillis(brokers, 0)).isCloseTo(addedMillis, within(1e-6));
    }

    @Test
    void aPinnedHopIsTakenAsItIs() {
        PlacementOptions pinned =
                new PlacementOptions(PlacementOptions.DEFAULTS.planner(), 5_000_000, 1_000, 2_000, 200);

        assertThat(DelayCosts.ASSUMED.next(linksOf12Millis(3), pinned, 2).hop().millis())
                .isEqualTo(5);
    }

    private static List<CostMeter.Reading> linksOf12Millis(int brokers) {
        return Collections.nCopies(brokers, new CostMeter.Reading(12_000_000, 0, Map.of()));
    }
}
