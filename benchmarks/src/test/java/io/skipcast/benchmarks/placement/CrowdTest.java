package io.skipcast.benchmarks.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class CrowdTest {
    @Test
    void everyDeliveryIsCountedAndARepeatFailsTheRun() {
        try (Broker broker = Broker.builder().mqttPort(0).start();
                Crowd crowd = new Crowd("t", new long[] {3, 2})) {
            broker.awaitReady(Wait.PATIENCE);
            String address = "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
            crowd.connect(List.of(address), true);

            Crowd.Window window = crowd.publish(100, 0.04);

            assertThat(window.publishes()).isEqualTo(4);
            assertThat(window.latencyMicros().getTotalCount()).isEqualTo(10);

            try (SkipcastClient repeater = SkipcastClient.builder(address).connect()) {
                repeater.publish("t/1", new byte[Crowd.PAYLOAD_BYTES], Qos.AT_LEAST_ONCE);
            }

            assertThatThrownBy(() -> crowd.publish(100, 0.01))
                    .isInstanceOf(RunFailure.class)
                    .hasMessage("message 0 of t/1 came in place of message 2 of t/1");
        }
    }
}
