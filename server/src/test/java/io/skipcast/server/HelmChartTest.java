package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.broker.testing.Programs;
import io.skipcast.server.testing.Child;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** Renders the chart with Helm, and checks the configuration that a pod would get. It needs no Kubernetes. */
class HelmChartTest {
    private static final Path HELM = Machine.CHECKOUT.resolve("deploy/helm");
    private static final Path CHART = HELM.resolve("skipcast");
    private static final String PRODUCTION = "--values=" + HELM.resolve("production.yaml");

    /** A folder for each Secret that the operator makes. */
    @TempDir
    static Path secrets;

    @TempDir
    Path folder;

    @BeforeAll
    static void makeSecrets() throws Exception {
        Programs.require("helm");
        Path own = Files.createDirectory(secrets.resolve("skipcast"));
        Cli.runWith("password\n", Map.of(), "passwd", own.resolve("passwd"), "ann")
                .output();
        for (String key : List.of("cluster-secret", "admin-token")) {
            Files.writeString(own.resolve(key), "0123456789abcdef0123456789abcdef\n");
        }
        TestIdentity.create(Files.createDirectory(secrets.resolve("skipcast-tls")), "tls");
    }

    @Test
    void theManifestsAreMadeFromTheChart() throws Exception {
        Machine.run(folder, HELM.resolve("render"), folder);
        for (String name : List.of("statefulset.yaml", "services.yaml", "policies.yaml", "skipcast.yaml")) {
            assertThat(documents(Files.readString(HELM.resolve("../kubernetes").resolve(name))))
                    .as("%s, which deploy/helm/render makes", name)
                    .isNotEmpty()
                    .isEqualTo(documents(Files.readString(folder.resolve(name))));
        }
    }

    @Test
    void theProductionExampleGivesEachBrokerTlsAnAclAndAPublicAddress() throws Exception {
        Machine.run(folder, "helm", "lint", "--strict", CHART, PRODUCTION);
        List<JsonNode> objects = render(PRODUCTION);
        Settings settings = checkedSettings(objects);

        assertThat(settings.find(Keys.MQTT_PORT)).isEmpty();
        assertThat(settings.find(Keys.WEBSOCKET_PORT)).isEmpty();
        assertThat(settings.get(Keys.ACL_FILE)).content().contains("pattern write telemetry/%u/#\n");
        JsonNode service = find(objects, "Service", "skipcast-1");
        String host = service.at("/metadata/annotations").elements().next().asText();
        assertThat(host).isEqualTo("skipcast-1.mqtt.example.com");
        assertThat(settings.get(Keys.MQTT_ADVERTISE)).isEqualTo(host + ":" + service.at("/spec/ports/0/port"));
        assertThat(settings.get(Keys.WEBSOCKET_ADVERTISE))
                .isEqualTo("wss://" + host + ":" + service.at("/spec/ports/1/port") + "/mqtt");
        assertThat(find(objects, "StatefulSet", "skipcast").findValues("containerPort"))
                .map(JsonNode::asInt)
                .startsWith(settings.get(Keys.MQTT_TLS_PORT), settings.get(Keys.WEBSOCKET_TLS_PORT));

        assertThat(find(objects, "NetworkPolicy", "skipcast").at("/spec/ingress"))
                .filteredOn(rule -> !rule.has("from"))
                .flatMap(rule -> rule.findValuesAsText("port"))
                .as("the ports that are open to everyone")
                .containsExactly("mqtt", "websocket");
        JsonNode monitored = find(objects, "ServiceMonitor", "skipcast").at("/spec/selector/matchLabels");
        assertThat(objects)
                .filteredOn(object -> object.at("/metadata/labels").equals(monitored))
                .containsExactly(find(objects, "Service", "skipcast-peers"));
    }

    @Test
    void insideKubernetesTlsUsesNamesAndScalingRestartsNoBroker() throws Exception {
        List<JsonNode> five = render("--set=tls.secretName=skipcast-tls,replicas=5");
        Settings settings = checkedSettings(five);
        assertThat(settings.get(Keys.MQTT_ADVERTISE)).isEqualTo("skipcast-1.skipcast-peers.live.svc:8883");
        assertThat(settings.get(Keys.BOOTSTRAP_SIZE)).isEqualTo(3);

        assertThat(pod(render("--set=tls.secretName=skipcast-tls"))).isEqualTo(pod(five));
        assertThat(pod(render("--set=tls.secretName=skipcast-tls,config.limits.connections=9")))
                .isNotEqualTo(pod(five));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            service.type=LoadBalancer | set advertise.mqtt and advertise.websocket
            config.mqtt.port=1884     | the chart sets mqtt.port itself
            config.admin.tls=true     | the chart sets admin.tls itself
            tls.secret=skipcast-tls   | secret
            """)
    void aMistakeInTheValuesIsNamed(String value, String message) throws Exception {
        try (Child helm = Child.start(template("--set=" + value), folder)) {
            assertThat(helm.awaitExit()).isOne();
            assertThat(helm.err()).contains(message);
        }
    }

    /** Mounts the volumes and sets the variables of the pod skipcast-1, as the kubelet would, and runs the check. */
    private Settings checkedSettings(List<JsonNode> objects) throws IOException {
        JsonNode spec = pod(objects).path("spec");
        JsonNode files = find(objects, "ConfigMap", "skipcast").path("data");
        String yaml = files.path("skipcast.yaml").asText();
        for (JsonNode mount : spec.at("/containers/0/volumeMounts")) {
            for (JsonNode volume : spec.path("volumes")) {
                if (volume.path("name").equals(mount.path("name")) && !volume.has("emptyDir")) {
                    Path source = volume.has("secret")
                            ? secrets.resolve(volume.at("/secret/secretName").asText())
                            : folder;
                    yaml = yaml.replace(mount.path("mountPath").asText() + "/", source + "/");
                }
            }
        }
        Files.writeString(folder.resolve("acl"), files.path("acl").asText());
        Path file = Files.writeString(folder.resolve("skipcast.yaml"), yaml.replace("kafka:9092", "127.0.0.1:9092"));

        Map<String, String> fields = Map.of("metadata.name", "skipcast-1", "status.podIP", "127.0.0.1");
        Map<String, String> environment = new HashMap<>(Map.of("SKIPCAST_BIND", "0.0.0.0"));
        for (JsonNode variable : spec.at("/containers/0/env")) {
            String value = variable.has("value")
                    ? variable.path("value").asText().replace("$(SKIPCAST_NAME)", environment.get("SKIPCAST_NAME"))
                    : fields.getOrDefault(variable.findPath("fieldPath").asText(), "");
            environment.put(variable.path("name").asText(), value);
        }
        assertThat(Cli.runWith("", environment, "config", "check", file).output())
                .contains("is valid");
        return Sources.standalone().environment(environment).file(file).loadOwn();
    }

    private List<JsonNode> render(String flag) throws Exception {
        return documents(Machine.run(folder, template(flag).command().toArray()));
    }

    private static ProcessBuilder template(String flag) {
        return new ProcessBuilder("helm", "template", "skipcast", CHART.toString(), "--namespace=live", flag);
    }

    private static JsonNode pod(List<JsonNode> objects) {
        return find(objects, "StatefulSet", "skipcast").at("/spec/template");
    }

    private static JsonNode find(List<JsonNode> objects, String kind, String name) {
        return objects.stream()
                .filter(object -> object.path("kind").asText().equals(kind)
                        && object.at("/metadata/name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static List<JsonNode> documents(String yaml) {
        List<JsonNode> documents = new ArrayList<>();
        new Yaml().loadAll(yaml).forEach(document -> documents.add(new ObjectMapper().valueToTree(document)));
        return documents;
    }
}
