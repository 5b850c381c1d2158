package io.skipcast.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.math.BigDecimal;
import org.apfloat.Apfloat;
import org.apfloat.ApfloatMath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelayModelTest {
    @Test
    void lambertWAgreesWithAnArbitraryPrecisionLibrary() {
        double[] arguments = {
            -0.36787944, -0.3678, -0.36, -0.26, -0.24, -0.01, -1e-30, -1e-300, 1e-9, 1, 2.9, 3, 1e6, 1e308
        };
        for (double x : arguments) {
            double exact = ApfloatMath.w(new Apfloat(new BigDecimal(x), 40)).doubleValue();
            assertThat(LambertW.principal(x)).as("W(%s)", x).isCloseTo(exact, withinPercentage(1e-9));
        }
    }

    @Test
    void lambertWEndsAtItsBranchPoint() {
        assertThat(LambertW.principal(0)).isZero();
        assertThat(LambertW.principal(-1 / Math.E)).isCloseTo(-1, within(1e-7));
        assertThatIllegalArgumentException().isThrownBy(() -> LambertW.principal(-0.37));
        assertThatIllegalArgumentException().isThrownBy(() -> LambertW.principal(Double.NaN));
    }

    /** The first row is the paper's 0.000983. The expected values come from bisection at 60 digits. */
    @ParameterizedTest
    @CsvSource({
        "1, 0.001, 10000, 9.8324080367e-4",
        "1, 0.001, 1000, 1",
        "1, 0.001, 1443, 9.9957735603e-1",
        "1, 0.001, 2000, 0.5",
        "1, 0.001, 5000, 3.5319186729e-2",
        "1, 0.01, 300, 1.8281267894e-1",
        "1, 0.001, 100000, 7.8886090522e-31",
        "0.2, 0.005, 10000, 5.5271478753e-76",
        "0.2, 0.005, 50000, 0",
        "1e-300, 1e300, 50000, 0"
    })
    void theThresholdIsWhereBothModesAreEquallyFast(double hop, double perSubscriber, long unit, double expected) {
        DelayModel model = new DelayModel(new Costs(hop, perSubscriber), 16, 16 * unit, 100);

        assertThat(model.threshold()).isCloseTo(expected, within(expected * 1e-10));
        if (expected > 0) {
            assertThat(model.differenceMillis(model.threshold())).isCloseTo(0, within(1e-9));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "threshold, 157, AGGREGATED, THRESHOLD, 1",
        "threshold, 158, AGGREGATED, GUARD, 1",
        "threshold, 4260, AGGREGATED, GUARD, 1",
        "threshold, 4270, DISTRIBUTED, THRESHOLD, 16",
        "bare-threshold, 157, AGGREGATED, THRESHOLD, 1",
        "bare-threshold, 158, DISTRIBUTED, THRESHOLD, 16",
        "best-width, 1000, AGGREGATED, POLICY, 1",
        "best-width, 10000, DISTRIBUTED, POLICY, 7",
        "' Aggregate ', 20001, AGGREGATED, POLICY, 3",
        "distribute, 5, DISTRIBUTED, POLICY, 5"
    })
    void policiesSayWhatDecided(String policy, long subscribers, Mode mode, DecidedBy decidedBy, int width) {
        DelayModel model = new DelayModel(Costs.PAPER, 16, 160_000, 100);

        assertThat(StandardPolicy.named(policy).decide("t", subscribers, model))
                .isEqualTo(new Decision(mode, decidedBy, width));
    }

    @Test
    void badSettingsNameTheirCause() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StandardPolicy.named("fastest"))
                .withMessageContainingAll("fastest", "best-width");
        assertThatIllegalArgumentException().isThrownBy(() -> new Costs(0, 1)).withMessageContaining("hop latency");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Costs(1, Double.NaN))
                .withMessageContaining("subscriber cost");
    }
}
