package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.placement.Plan;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CostMeterTest {
    private final CostMeter meter = new CostMeter();

    @Test
    void busyBrokersDoNotMakeAHopDearerButASlowerLinkDoes() {
        for (int i = 0; i < 200; i++) {
            hear(i % 10 == 0 ? 400_000 : 30_000_000);
        }
        assertThat(hopNanos()).isEqualTo(200_000);

        for (int i = 0; i < 50; i++) {
            hear(6_000_000);
        }
        assertThat(hopNanos()).isEqualTo(3_000_000);
    }

    private void hear(long roundTripNanos) {
        meter.roundTrips(LongStream.of(roundTripNanos));
    }

    private long hopNanos() {
        return meter.read(Plan.even(List.of("a"))).hopNanos();
    }
}
