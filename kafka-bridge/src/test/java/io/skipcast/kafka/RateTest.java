package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RateTest {
    @Test
    void averagesTheLastWholeSecondsAndFallsToZero() {
        AtomicLong seconds = new AtomicLong(-3);
        Rate rate = new Rate(() -> seconds.get() * 1_000_000_000L);
        for (; seconds.get() < 10; seconds.incrementAndGet()) {
            rate.add(15);
            rate.add(5);
        }
        rate.add(1);
        assertThat(rate.perSecond()).isEqualTo(20);
        seconds.addAndGet(100);
        assertThat(rate.perSecond()).isZero();
    }
}
