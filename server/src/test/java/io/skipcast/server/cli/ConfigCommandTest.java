package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.server.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigCommandTest {
    @TempDir
    Path folder;

    @Test
    void flagsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
        Path file = write("name: file\nmqtt: {port: 1}\nwebsocket: {port: 1}\nadmin: {port: 1, token: hunter2}\n");
        Map<String, String> environment = Map.of("SKIPCAST_MQTT__PORT", "2", "SKIPCAST_WEBSOCKET__PORT", "2");
        assertThat(Cli.runWith(
                                "",
                                environment,
                                "config",
                                "print",
                                "--config",
                                file,
                                "--mqtt-port",
                                3,
                                "--set",
                                "cluster.priority=4")
                        .output())
                .containsPattern("mqtt.port +3 +--mqtt-port")
                .containsPattern("websocket.port +2 +SKIPCAST_WEBSOCKET__PORT")
                .containsPattern("admin.port +1 +.*skipcast.yaml.*4")
                .containsPattern("cluster.priority +4 +--set")
                .containsPattern("admin.token +\\(hidden\\)")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "--name, name, b",
        "--bind, bind, localhost",
        "--data-dir, data-dir, there",
        "--mqtt-port, mqtt.port, 11",
        "--ws-port, websocket.port, 12",
        "--admin-port, admin.port, 13",
        "--join, cluster.join, 'a:1,b:2'",
        "--cluster-port, cluster.port, 14",
        "--link-port, cluster.link-port, 15"
    })
    void eachFlagSetsItsKey(String flag, String key, String value) throws IOException {
        assertThat(Cli.run("config", "print", "--json", flag, value).json().path("settings"))
                .contains(new ObjectMapper().valueToTree(Map.of("key", key, "value", value, "origin", flag)));
    }

    @Test
    void aFileCopiedFromAWebPageReadsTheSame() throws IOException {
        Path file = write("\ufeffname:\u00a0a\r\nmqtt:\r\n\u00a0\u00a0port:\u00a07\r\ndata-dir: b\u00a0c\r\n");
        assertThat(Cli.run("config", "print", file).output())
                .containsPattern("name +a ")
                .containsPattern("mqtt.port +7 ")
                .contains("b\u00a0c");
    }

    @Test
    void checkNamesWhatIsWrong() throws IOException {
        assertThat(Cli.run("config", "check", write("mqtt: {port: 1884}")).output())
                .contains("valid");
        Cli.run("config", "check", write("name: a\nmqtt:\n  prot: 1\n"))
                .assertFails(2, "skipcast.yaml", "3", "mqtt.port");
        Cli.run("config", "check", folder.resolve("missing.yaml")).assertFails(2, "no such file");
        Cli.run("config", "check", "--mqtt-port", "70000").assertFails(2, "--mqtt-port", "65535");
        Cli.run("config", "check", "--bind", "0.0.0.0").assertFails(2, "auth.allow-anonymous");
        Cli.run("config", "check", "--set", "admin.bind=0.0.0.0").assertFails(2, "admin.token");
    }

    @Test
    void aPluginThatCannotLoadIsNotPassedOver() throws IOException {
        Files.writeString(folder.resolve("auth.jar"), "half a download");
        Cli.run("config", "check", "--set", "plugins.dir=" + folder).assertFails(2, "auth.jar", "not a readable jar");
        Cli.run("config", "check", "--set", "plugins.dir=" + folder.resolve("auth.jar"))
                .assertFails(2, "folder");
    }

    private Path write(String yaml) throws IOException {
        return Files.writeString(folder.resolve("skipcast.yaml"), yaml);
    }
}
