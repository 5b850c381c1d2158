package io.skipcast.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhatIfTest {
    private final WhatIf sixteenBrokers = new WhatIf(16, Costs.PAPER, WhatIf.zipf(1000, 160_000, 1));

    @ParameterizedTest
    @CsvSource({
        "random, 14.64, 3.876, 4.270, 5.336",
        "aggregate, 1.00, 0.143, 2.712, 8.710",
        "distribute, 16.00, 4.010, 4.294, 5.336",
        "bare-threshold, 3.02, 0.590, 3.242, 5.336",
        "threshold, 1.07, 0.134, 1.996, 5.336",
        "best-width, 1.03, 0.129, 1.838, 5.332"
    })
    void reproducesThePolicyTable(String policy, double brokers, double byTopic, double bySubscriber, double worst) {
        Outcome outcome =
                policy.equals("random") ? sixteenBrokers.random() : sixteenBrokers.ideal(StandardPolicy.named(policy));

        assertThat(outcome.brokersPerTopic()).isCloseTo(brokers, within(0.00501));
        assertThat(new double[] {
                    outcome.meanDelayByTopicMillis(), outcome.meanDelayBySubscriberMillis(), outcome.worstDelayMillis()
                })
                .containsExactly(new double[] {byTopic, bySubscriber, worst}, within(0.0005));
    }

    @Test
    void theRealPlannerKeepsTheGainOverRandomPlacement() {
        Map<String, Outcome> outcomes = sixteenBrokers.compare();
        Outcome random = outcomes.get("random");
        Outcome planned = outcomes.get("threshold");

        assertThat(planned.brokersPerTopic()).isLessThan(random.brokersPerTopic() / 8);
        assertThat(planned.copiesPerPublish()).isLessThan(random.copiesPerPublish() / 8);
        assertThat(planned.meanDelayBySubscriberMillis()).isLessThan(0.6 * random.meanDelayBySubscriberMillis());
        assertThat(outcomes.get("distribute").copiesPerPublish()).isEqualTo(15);
        for (StandardPolicy policy : StandardPolicy.values()) {
            assertThat(outcomes.get(policy.label()).meanDelayBySubscriberMillis())
                    .isCloseTo(sixteenBrokers.ideal(policy).meanDelayBySubscriberMillis(), withinPercentage(5));
        }
    }

    @Test
    void plansForAThousandBrokers() {
        WhatIf large = new WhatIf(1024, Costs.PAPER, WhatIf.zipf(200, 10_240_000, 1));
        Map<String, Long> loads = new HashMap<>();

        large.plan(StandardPolicy.AGGREGATE).topics().stream()
                .flatMap(topic -> topic.shares().stream())
                .forEach(share -> loads.merge(share.broker(), (long) share.target(), Long::sum));

        assertThat(loads.values())
                .hasSize(1024)
                .allSatisfy(load -> assertThat(load).isBetween(9_000L, 11_000L));
    }

    @Test
    void refusesLoadsThatMakeNoSense() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new WhatIf(0, Costs.PAPER, new long[] {1}))
                .withMessageContaining("needs a broker");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new WhatIf(2, Costs.PAPER, new long[] {0}))
                .withMessageContaining("not 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new WhatIf(2, Costs.PAPER, new long[] {5, -1}))
                .withMessageContaining("negative");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WhatIf.zipf(Integer.MAX_VALUE, 1, 1))
                .withMessageContaining("topics");
    }
}
