package io.skipcast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class KafkaPlaceholdersTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        in[0].to              | u/${json.user:-none}/inbox | u/${json.user:-none}/inbox
        in[0].to              | ${app.prefix}/${key}       | shop/${key}
        in[0].to              | scores/\\${key}             | scores/${key}
        out[0].key            | ${level.2:-x}              | ${level.2:-x}
        out[0].headers.device | ${client}                  | ${client}
        properties.password   | ${file:/etc/kafka:secret}  | ${file:/etc/kafka:secret}
        properties.servers    | ${unset:localhost}:${key}  | localhost:spring's
        """)
    void theBridgeGetsItsOwnAndSpringFillsTheRest(String key, String written, String meant) {
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "file",
                        Map.of(
                                "key",
                                "spring's",
                                "app.prefix",
                                "shop",
                                "skipcast.kafka.properties.config.providers",
                                "file",
                                "skipcast.kafka." + key,
                                written)));
        Map<String, String> given = new HashMap<>();
        Broker.Builder builder = Broker.builder().plugin(new Plugin() {
            @Override
            public String name() {
                return "kafka";
            }

            @Override
            public void configure(ConfigSection section) {
                section.map("properties").forEach((name, value) -> given.put("properties." + name, value));
                section.sections("in").forEach(route -> given.put("in[0].to", route.requiredText("to")));
                for (ConfigSection route : section.sections("out")) {
                    route.text("key").ifPresent(text -> given.put("out[0].key", text));
                    route.map("headers").forEach((name, value) -> given.put("out[0].headers." + name, value));
                }
            }
        });

        new BrokerProperties(environment).applyTo(builder);
        builder.check();

        assertThat(given).containsEntry(key, meant);
    }
}
