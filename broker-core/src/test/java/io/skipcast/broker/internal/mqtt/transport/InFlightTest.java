package io.skipcast.broker.internal.mqtt.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InFlightTest {
    private final InFlight inFlight = new InFlight(false);

    @Test
    void anIdAwaitsEachAcknowledgementOfItsQosInTurn() {
        int atLeastOnce = inFlight.take(1);
        int exactlyOnce = inFlight.take(2);
        assertThat(inFlight.awaited(atLeastOnce)).isEqualTo(PacketType.PUBACK);
        assertThat(inFlight.awaited(exactlyOnce)).isEqualTo(PacketType.PUBREC);

        inFlight.released(exactlyOnce);
        assertThat(inFlight.awaited(exactlyOnce)).isEqualTo(PacketType.PUBCOMP);

        inFlight.free(exactlyOnce);
        assertThat(inFlight.awaited(exactlyOnce)).isEqualTo(InFlight.NOTHING);
        assertThat(inFlight.awaited(65_535)).isEqualTo(InFlight.NOTHING);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 300, 40_000, 65_535})
    void noIdIsInUseTwiceInWhateverOrderTheClientAcknowledges(int window) {
        Random random = new Random(window);
        List<Integer> open = new ArrayList<>();
        BitSet inUse = new BitSet();
        while (open.size() < window) {
            open.add(take(inUse));
        }
        for (int i = 0; i < 2_000; i++) {
            int place = random.nextInt(window);
            inFlight.free(open.get(place));
            inUse.clear(open.get(place));
            open.set(place, take(inUse));
        }
        assertThat(inFlight.size()).isEqualTo(window);
    }

    private int take(BitSet inUse) {
        int packetId = inFlight.take(1);
        assertThat(packetId).isBetween(1, 65_535);
        assertThat(inUse.get(packetId)).isFalse();
        inUse.set(packetId);
        return packetId;
    }
}
