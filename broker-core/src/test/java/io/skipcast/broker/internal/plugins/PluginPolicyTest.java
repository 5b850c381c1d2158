package io.skipcast.broker.internal.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.plugin.PlacementPolicy;
import io.skipcast.placement.Costs;
import io.skipcast.placement.DecidedBy;
import io.skipcast.placement.Decision;
import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Mode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PluginPolicyTest {
    private record WidthInTopic(String name) implements PlacementPolicy {
        @Override
        public int brokersFor(Demand demand) {
            assertThat(demand).isEqualTo(new Demand(demand.topic(), 1_500, 8_000, 8, 1_000_000, 1_000));
            return Integer.parseInt(demand.topic());
        }
    }

    @ParameterizedTest
    @CsvSource({"5, DISTRIBUTED, 5", "99, DISTRIBUTED, 8", "-1, AGGREGATED, 2", "throws, AGGREGATED, 2"})
    void thePlannerGetsThePluginsWidthWithinWhatIsPossible(String topic, Mode mode, int width) {
        Plugins plugins = new Plugins(List.of(new WidthInTopic("width")));
        plugins.start(new SimpleMeterRegistry(), name -> null);

        Decision decision = plugins.placementPolicy()
                .orElseThrow()
                .decide(topic, 1_500, new DelayModel(Costs.PAPER, 8, 8_000, 100));
        assertThat(decision).isEqualTo(new Decision(mode, DecidedBy.POLICY, width));
    }

    @Test
    void thereCanBeOnlyOne() {
        assertThatThrownBy(() -> new Plugins(List.of(new WidthInTopic("a"), new WidthInTopic("b"))))
                .hasMessageContaining("keep one");
    }
}
