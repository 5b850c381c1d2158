package io.skipcast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class BrokerPropertiesTest {
    private final Map<String, Object> seen = new HashMap<>();

    private final Plugin probe = new Plugin() {
        @Override
        public String name() {
            return "my-probe";
        }

        @Override
        public void configure(ConfigSection section) {
            seen.put("hosts", section.texts("hosts"));
            seen.putAll(section.map("extra"));
        }
    };

    private Broker.Builder builder(
            Map<String, Object> variables, Map<String, Object> profile, Map<String, Object> file) {
        StandardEnvironment environment = new StandardEnvironment();
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        environment.getPropertySources().addLast(new MapPropertySource("profile", profile));
        environment.getPropertySources().addLast(new MapPropertySource("file", file));
        ConfigurationPropertySources.attach(environment);
        Broker.Builder builder = Broker.builder().plugin(probe);
        new BrokerProperties(environment).applyTo(builder);
        return builder;
    }

    @ParameterizedTest
    @ValueSource(strings = {"SKIPCAST_LIMITS_MAXPACKET", "SKIPCAST_LIMITS_MAX_PACKET", "SKIPCAST_LIMITS__MAX_PACKET"})
    void aVariableInEitherSpellingSetsAKeyAndBeatsTheFile(String variable) {
        for (Map<String, Object> file :
                List.<Map<String, Object>>of(Map.of(), Map.of("skipcast.limits.max-packet", "1MiB"))) {
            assertThatThrownBy(builder(Map.of(variable, "huge"), Map.of(), file)::check)
                    .hasMessageContainingAll("limits.max-packet", "huge");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"skipcast.limits.maxPacket", "skipcast.limits.max_packet"})
    void namesAreRelaxed(String property) {
        assertThatThrownBy(builder(Map.of(), Map.of(), Map.of(property, "huge"))::check)
                .hasMessageContainingAll("limits.max-packet", "huge");
    }

    @Test
    void aPluginGetsListsWholeAndPlaceholdersFilled() {
        builder(
                        Map.of(
                                "SKIPCAST_MY_PROBE__EXTRA__API_KEY",
                                "k",
                                "REGION",
                                "north",
                                "SKIPCAST_PORT",
                                "tcp://127.0.0.1:1883",
                                "SKIPCAST_SERVICE_HOST",
                                "127.0.0.1"),
                        Map.of("skipcast.my-probe.hosts[0]", "${region}"),
                        Map.of(
                                "skipcast.my-probe.hosts[0]",
                                "a",
                                "skipcast.my-probe.hosts[1]",
                                "b",
                                "skipcast.my-probe.extra.linger.ms",
                                5))
                .check();

        assertThat(seen).containsOnly(entry("hosts", List.of("north")), entry("api-key", "k"), entry("linger.ms", "5"));
    }

    @Test
    void propertiesBeatAConfigFile(@TempDir Path folder) throws IOException {
        Path yaml = Files.writeString(folder.resolve("broker.yaml"), "my-probe: {hosts: [a], extra: {x: 1}}");
        builder(Map.of(), Map.of(), Map.of("skipcast.config-file", yaml, "skipcast.my-probe.hosts", "b"))
                .check();

        assertThat(seen).containsOnly(entry("hosts", List.of("b")), entry("x", "1"));
    }
}
