package io.skipcast.benchmarks.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DelayLineTest {
    @Test
    void bytesComeNoSoonerThanTheDelayAndKeepTheirOrderWhenItFalls() throws Exception {
        ByteArrayOutputStream farEnd = new ByteArrayOutputStream();
        byte[] buffer = new byte[1];
        long startNanos = System.nanoTime();

        try (DelayLine line = new DelayLine(farEnd)) {
            for (int millis : new int[] {0, 50, 10, 0}) {
                buffer[0]++;
                line.write(buffer, 1, Duration.ofMillis(millis));
            }
        }

        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(50));
        assertThat(farEnd.toByteArray()).containsExactly(1, 2, 3, 4);
    }
}
