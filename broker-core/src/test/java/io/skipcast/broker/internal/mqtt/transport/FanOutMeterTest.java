package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.transport.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.node.model.InternalMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FanOutMeterTest {
    @Test
    void aBurstCountsEachSubscriberOnce() {
        try (Rig rig = new Rig(Gatekeeper.OPEN, Map.of("eventLoops", 1))) {
            List<String> timed = new CopyOnWriteArrayList<>();
            rig.transport.onFanOut((topic, subscribers, nanos) -> timed.add(topic + " to " + subscribers));
            for (int i = 0; i < 3; i++) {
                rig.connect("s" + i).subscribe("busy", 0);
            }

            rig.node.execute(() -> {
                for (int i = 0; i < 50; i++) {
                    rig.publish(InternalMessage.of("busy", new byte[8], 0, false), outcome -> {});
                }
            });

            eventually(() -> assertThat(timed).containsExactly("busy to 3"));
        }
    }
}
