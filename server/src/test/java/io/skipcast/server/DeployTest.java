package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.broker.internal.config.Units;
import io.skipcast.server.node.Configuration;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Holds the files under deploy/ to the program. It needs no container engine, and starts none of them. */
class DeployTest {
    private static final Path DEPLOY = Machine.CHECKOUT.resolve("deploy");

    @TempDir
    Path folder;

    @BeforeEach
    void makeSecrets() throws IOException {
        Cli.runWith("password\n", Map.of(), "passwd", folder.resolve("passwd"), "ann")
                .output();
        for (String secret : List.of("cluster-secret", "admin-token")) {
            Files.writeString(folder.resolve(secret), "0123456789abcdef0123456789abcdef\n");
        }
    }

    @Test
    void eachComposeServiceHasAValidConfiguration() throws IOException {
        JsonNode services = yaml("docker/compose.yaml").path("services");
        assertThat(services).hasSize(3);
        for (Map.Entry<String, JsonNode> service : services.properties()) {
            Map<String, String> environment = imageEnvironment();
            service.getValue()
                    .path("environment")
                    .properties()
                    .forEach(variable -> environment.put(
                            variable.getKey(),
                            variable.getValue().asText().replace("/run/secrets", folder.toString())));
            Settings settings = check(environment, "");
            assertThat(settings.get(Keys.JOIN)).contains(service.getKey() + ":" + settings.get(Keys.CLUSTER_PORT));
            assertThat(service.getValue().at("/ports/0").asText())
                    .isEqualTo(settings.get(Keys.MQTT_ADVERTISE) + ":" + settings.get(Keys.MQTT_PORT));
            assertThat(service.getValue().path("ports"))
                    .allMatch(port -> port.asText().startsWith("127.0.0.1:"));
            assertThat(Units.duration(
                            service.getValue().path("stop_grace_period").asText()))
                    .isGreaterThan(settings.get(Keys.DRAIN_TIMEOUT));
        }
    }

    @Test
    void theStatefulSetFitsItsConfiguration() throws IOException {
        JsonNode set = yaml("kubernetes/statefulset.yaml");
        JsonNode container = set.at("/spec/template/spec/containers/0");
        Map<String, String> environment = imageEnvironment();
        container
                .path("env")
                .forEach(variable -> environment.put(variable.path("name").asText(), "127.0.0.1"));
        Settings settings = check(
                environment, read("kubernetes/skipcast.yaml").replace("/run/secrets/skipcast", folder.toString()));

        assertThat(settings.get(Keys.JOIN))
                .containsExactly(set.at("/spec/serviceName").asText() + ":" + settings.get(Keys.CLUSTER_PORT));
        assertThat(container.findValues("containerPort"))
                .map(JsonNode::asInt)
                .isEqualTo(Stream.of(
                                Keys.MQTT_PORT, Keys.WEBSOCKET_PORT, Keys.ADMIN_PORT, Keys.CLUSTER_PORT, Keys.LINK_PORT)
                        .map(settings::get)
                        .toList());
        assertThat(container.findValuesAsText("path")).containsExactly("/health/live", "/health/live", "/health/ready");
        assertThat(set.findValue("terminationGracePeriodSeconds").asLong())
                .isGreaterThan(settings.get(Keys.DRAIN_TIMEOUT).toSeconds());
        assertThat(read("docker/Dockerfile"))
                .contains("\nUSER " + set.findValue("runAsUser").asInt() + ":");
    }

    @Test
    void theSystemdUnitFitsItsConfiguration() throws IOException {
        Settings settings = check(Map.of(), read("systemd/skipcast.yaml"));
        Properties unit = new Properties();
        unit.load(new StringReader(read("systemd/skipcast.service")));
        assertThat(settings.get(Keys.DATA_DIR)).isEqualTo(Path.of("/var/lib", unit.getProperty("StateDirectory")));
        assertThat(Long.parseLong(unit.getProperty("TimeoutStopSec")))
                .isGreaterThan(settings.get(Keys.DRAIN_TIMEOUT).toSeconds());
    }

    private Settings check(Map<String, String> environment, String yaml) throws IOException {
        Path file = Files.writeString(folder.resolve("skipcast.yaml"), yaml);
        Configuration configuration = Configuration.load(environment, file, List.of());
        configuration.check();
        return Sources.standalone().environment(environment).file(file).loadOwn();
    }

    private static Map<String, String> imageEnvironment() throws IOException {
        Map<String, String> environment = new HashMap<>();
        Pattern.compile("(SKIPCAST_\\w+)=(\\S+)")
                .matcher(read("docker/Dockerfile"))
                .results()
                .forEach(match -> environment.put(match.group(1), match.group(2)));
        return environment;
    }

    private static JsonNode yaml(String name) throws IOException {
        return new ObjectMapper().valueToTree(new Yaml().load(read(name)));
    }

    private static String read(String name) throws IOException {
        return Files.readString(DEPLOY.resolve(name));
    }
}
