package io.skipcast.broker.internal.mqtt.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.client.PacketIds;
import java.util.LinkedHashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StoredIdsTest {
    @Test
    void itIsASetOfIdsInWhateverOrderTheyComeAndGo() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            StoredIds ids = new StoredIds();
            Set<Integer> model = new LinkedHashSet<>();
            int last = PacketIds.MAX - random.nextInt(60);
            for (int step = 0; step < 200; step++) {
                boolean inOrder = random.nextInt(5) > 0;
                int near = PacketIds.after(last, random.nextInt(20) - 15);
                if (random.nextBoolean()) {
                    last = inOrder ? PacketIds.after(last, 1) : near;
                    ids.add(last);
                    model.add(last);
                } else {
                    int id = inOrder && !model.isEmpty() ? model.iterator().next() : near;
                    ids.remove(id);
                    model.remove(id);
                }
                assertThat(ids.size()).isEqualTo(model.size());
                assertThat(ids.contains(near)).isEqualTo(model.contains(near));
            }
        }
    }
}
