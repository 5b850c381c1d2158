package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateTest {
    @Test
    void averagesTheLastWholeSecondsAndFallsToZero() {
        AtomicLong seconds = new AtomicLong(-3);
        Rate rate = new Rate(() -> seconds.get() * 1_000_000_000L);
        for (; seconds.get() < 10; seconds.incrementAndGet()) {
            IntStream.range(0, 20).forEach(i -> rate.add());
        }
        rate.add();
        assertThat(rate.perSecond()).isEqualTo(20);
        seconds.addAndGet(100);
        assertThat(rate.perSecond()).isZero();
    }
}
