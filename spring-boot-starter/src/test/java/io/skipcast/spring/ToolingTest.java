package io.skipcast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;

/** What Spring's test framework and an IDE see of the starter. */
class ToolingTest {
    @ActiveProfiles("production")
    @SpringBootTest(classes = Applications.Empty.class)
    static class First {}

    @ActiveProfiles("production")
    @SpringBootTest(classes = Applications.Empty.class)
    static class SameAsFirst {}

    @ActiveProfiles("production")
    @SpringBootTest(classes = Applications.Empty.class, properties = "skipcast.websocket.port=0")
    static class Second {
        @DynamicPropertySource
        static void properties(DynamicPropertyRegistry registry) {
            registry.add("skipcast.data-dir", () -> directory);
        }
    }

    @TempDir
    private static Path directory;

    @Test
    void contextsOfOneApplicationRunSideBySide() {
        List<TestContext> contexts = Stream.of(First.class, SameAsFirst.class, Second.class)
                .map(test -> new TestContextManager(test).getTestContext())
                .toList();
        try {
            List<Broker> brokers = contexts.stream()
                    .map(context -> context.getApplicationContext().getBean(Broker.class))
                    .toList();
            assertThat(brokers).allMatch(Broker::isReady);
            assertThat(brokers.get(0)).isSameAs(brokers.get(1));
            assertThat(brokers.stream()
                            .map(broker -> broker.port(Port.MQTT).orElseThrow())
                            .distinct())
                    .hasSize(2)
                    .doesNotContain(1883);
            assertThat(brokers.stream()
                            .map(broker -> broker.port(Port.WEBSOCKET).isPresent()))
                    .containsExactly(false, false, true);
            assertThat(Path.of("target/production-data")).doesNotExist();
            assertThat(directory).isNotEmptyDirectory();
        } finally {
            contexts.forEach(context -> context.markApplicationContextDirty(null));
        }
    }

    @Test
    void whatATestSetsItselfIsKept() {
        Map<String, String> values = new HashMap<>(
                Map.of("mqtt.port", "1883", "data-dir", "mine", "cluster.join[0]", "a", "mqtt.tls-port", "8883"));
        Isolation.apply(values, Set.of("mqtt.port", "data-dir", "cluster.join[0]"), false);
        assertThat(values)
                .containsAllEntriesOf(
                        Map.of("mqtt.port", "1883", "data-dir", "mine", "cluster.join[0]", "a", "mqtt.tls-port", "0"))
                .doesNotContainKey("cluster.join");
    }

    @Test
    void theMetadataHasEveryKeyOfAnEmbeddedBroker() throws IOException {
        JsonObject metadata =
                new JsonObject(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        Map<String, JsonObject> properties = metadata.getJsonArray("properties").stream()
                .map(JsonObject.class::cast)
                .collect(Collectors.toMap(property -> property.getString("name"), property -> property));
        assertThat(properties.keySet())
                .containsAll(Broker.builder().keys().stream()
                        .filter(key -> !key.matches("(admin|plugins)\\..*"))
                        .map(key -> "skipcast." + key)
                        .toList());
        assertThat(properties.get("skipcast.mqtt.proxy-protocol").getMap())
                .containsEntry("type", "java.lang.Boolean")
                .containsEntry("defaultValue", "false");
        assertThat(properties.get("skipcast.mqtt.port").getMap())
                .containsKey("description")
                .doesNotContainKey("defaultValue");
        assertThat(metadata.getJsonArray("hints").encode())
                .contains("skipcast.placement.policy", "{\"value\":\"best-width\"}");
    }
}
