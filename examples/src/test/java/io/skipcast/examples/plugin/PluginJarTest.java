package io.skipcast.examples.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import io.skipcast.examples.testing.Device;
import io.skipcast.examples.testing.Jars;
import io.skipcast.examples.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginJarTest {
    @Test
    void serveFindsTheJarInItsPluginsFolder(@TempDir Path folder) throws Exception {
        Jars.pack(
                folder.resolve("plugins/api-key.jar"),
                Map.of(
                        Path.of("target/classes"),
                        "io/skipcast/examples/plugin",
                        Path.of("src/main/plugin"),
                        "META-INF"));
        Files.writeString(folder.resolve("broker.yaml"), "api-key: {secret: open-sesame}");
        List<Path> withoutExamples = Jvm.classPath("^(?!.*/examples/target/)");
        String serve = "io.skipcast.server.Main serve --config broker.yaml --mqtt-port 0 --ws-port 0 --admin-port 0";

        try (Jvm broker = new Jvm(folder, withoutExamples, Map.of(), List.of(serve.split(" ")))) {
            int port = Integer.parseInt(broker.awaitLine("listens on .* mqtt=(\\d+).*"));

            assertThatThrownBy(() -> new Device(port, "open-barley")).isInstanceOf(Mqtt5ConnAckException.class);
            try (Device device = new Device(port, "open-sesame")) {
                device.subscribe("cave");
                device.publish("cave", "gold");
                assertThat(device.next()).isEqualTo("cave=gold");
            }
        }
    }
}
