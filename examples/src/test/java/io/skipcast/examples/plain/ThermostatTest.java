package io.skipcast.examples.plain;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.examples.testing.Device;
import io.skipcast.examples.testing.Jvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThermostatTest {
    @Test
    void answersReadingsAndDrainsWhenTerminated(@TempDir Path folder) throws Exception {
        try (Jvm program = new Jvm(
                folder,
                Jvm.classPath("^(?!.*test-classes)"),
                Map.of("SKIPCAST_MQTT__PORT", "0"),
                List.of(Thermostat.class.getName()))) {
            try (Device device = new Device(Integer.parseInt(program.awaitLine("Listening on mqtt=(\\d+)")))) {
                device.subscribe("rooms/+/heating");
                device.publish("rooms/hall/temperature", "18.5");
                device.publish("rooms/hall/temperature", "garbled");
                device.publish("rooms/attic/temperature", "24");

                assertThat(device.next()).isEqualTo("rooms/hall/heating=on");
                assertThat(device.next()).isEqualTo("rooms/attic/heating=off");
            }
            program.terminate();
            assertThat(program.output()).contains("Drained");
        }
    }
}
