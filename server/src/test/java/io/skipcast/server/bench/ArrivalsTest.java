package io.skipcast.server.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
    @Test
    void agreesWithRememberingEveryMessage() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Arrivals arrivals = new Arrivals(3);
            List<BitSet> seen = List.of(new BitSet(), new BitSet(), new BitSet());
            for (int step = 0; step < 100; step++) {
                int slot = random.nextInt(3);
                int sequence = random.nextInt(step / 2 + 1);
                BitSet stream = seen.get(slot);
                Arrivals.Kind unseen = sequence < stream.length() ? Arrivals.Kind.LATE : Arrivals.Kind.IN_ORDER;

                assertThat(arrivals.record(slot, sequence))
                        .as("seed %d", seed)
                        .isEqualTo(stream.get(sequence) ? Arrivals.Kind.REPEAT : unseen);
                stream.set(sequence);
            }
        }
    }
}
