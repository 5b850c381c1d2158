package io.skipcast.benchmarks.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.benchmarks.placement.SimulatedCluster.Result;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PlacementStudyTest {
    @Test
    void onSixteenBrokersTheDefaultPolicyBeatsRandomPlacement() {
        Map<String, Result> results = PlacementStudy.compare(16).stream()
                .collect(Collectors.toMap(PlacementStudy.Run::policy, PlacementStudy.Run::result));
        Result random = results.get(PlacementStudy.RANDOM);
        Result placed = results.get("threshold");

        assertThat(placed.brokersPerTopic()).isLessThan(random.brokersPerTopic() / 8);
        assertThat(placed.copiesPerPublish()).isLessThan(random.copiesPerPublish() / 8);
        assertThat(placed.modelMillis()).isLessThan(0.6 * random.modelMillis());
        assertThat(placed.treeMillis()).isLessThan(random.treeMillis());
        assertThat(results.values()).allMatch(result -> result.fullest() <= 1.1);
    }

    @Test
    void onSmallClustersTheDefaultPolicyNeverLosesOnceTheHopCostFitsTheTree() {
        assertThat(WorstCase.delayRatio(3, 1)).isGreaterThan(1.1);
        for (int brokers = 2; brokers <= 7; brokers++) {
            assertThat(WorstCase.delayRatio(brokers)).as("%d brokers", brokers).isLessThan(1);
        }
    }

    @Test
    void theManualsPictureIsCurrent() {
        assertThat(Path.of("../docs/img/placement-threshold.svg"))
                .content(StandardCharsets.UTF_8)
                .isEqualTo(PlacementStudy.thresholdPicture());
    }
}
