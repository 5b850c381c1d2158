package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigException;
import io.skipcast.broker.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @Test
    void isFoundByTheServiceLoaderAndIdleWithoutRoutes() {
        Plugin plugin = ServiceLoader.load(Plugin.class).findFirst().orElseThrow();
        try (Broker broker = Broker.builder().plugin(plugin).start()) {
            assertThat(plugin).isInstanceOf(KafkaBridge.class);
            assertThat(broker.plugins().get(0).failure()).isNull();
            assertThat(plugin.status()).isEqualTo(Map.of("in", List.of(), "out", List.of()));
        }
    }

    @Test
    void anErrorInAFileNamesItsLine(@TempDir Path directory) throws IOException {
        String yaml = """
                kafka:
                  properties: {bootstrap.servers: "127.0.0.1:9092"}
                  in:  [{from: scores, to: "scores/${key}", qos: 1, retain: false, start: earliest}]
                  out: [{from: "telemetry/#", to: telemetry, key: "${topic}"}]
                """;
        Path file = directory.resolve("skipcast.yaml");
        Broker.Builder builder = Broker.builder().configFile(file).plugin(new KafkaBridge());
        Files.writeString(
                file,
                "\uFEFF"
                        + yaml.replace("\n", "\r\n")
                                .replace("earliest", "Earliest")
                                .replace("${key}", "${ KEY }"));
        builder.check();

        Files.writeString(file, yaml.replace("${key}", "${kee}"));
        assertThatThrownBy(Broker.builder().configFile(file).plugin(new KafkaBridge())::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("line 3: kafka.in[0].to: ${kee} is not a field; use key,");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            in[0].to=a/${key                            | no closing
            in[0].to=a/${header}                        | ${header} is not a field
            in[0].to=a/${json.a..b}                     | is not a field
            in[0].to=a/+/${key}                         | cannot hold + or #
            in[0].to=$SYS/${key}                        | cannot start with $
            in[0].to=${key:-}                           | give a value after :-
            in[0].from=a/b                              | letters, digits
            in[0].pattern=a.*                           | either from
            in[1].pattern=( & in[1].to=t                | not a regular expression
            in[1].from=a & in[1].to=t                   | an earlier route has the name a
            in[0].qos=3                                 | kafka.in[0].qos
            in[0].start=soon                            | earliest, latest or a time
            in[0].expiry=10ms                           | from 1s
            in[0].max-age=0s                            | would skip every record
            in[0].replay=0s                             | would allow no replay
            in[0].replay=1h & in[0].retain=true & in[0].to=${json.id} | which topics a tombstone cleared
            in[0].retian=true                           | the nearest is kafka.in[0].retain
            in[0].dead-letter=a                         | could circle
            in[0].dead-letter=b & in[1].pattern=b.* & in[1].to=t & in[1].dead-letter=c | could circle
            out[0].from=a/#/b                           | not an MQTT filter
            out[0].from=a+                              | not an MQTT filter
            out[0].from=$share/g/a                      | a plain filter
            out[0].from=$SYS/#                          | sees only $SYS/brokers/+/clients/#
            out[0].to=${topic}                          | letters, digits
            out[0].key=${level.0}                       | ${level.0} is not a field
            out[0].headers.h=${key}                     | kafka.out[0].headers.h
            out[0].headers.skipcast.origin=x            | the bridge's own
            properties.bootstrap.servers=kafka          | host:port
            properties.enable.auto.commit=true          | guarantees need false
            consumer.isolation.level=read_uncommitted   | guarantees need read_committed
            producer.acks=1                             | guarantees need all
            properties.session.timeout.ms=soon          | Not a number
            """)
    void refusesWhatCannotWork(String settings, String message) {
        String valid = "in[0].from=a & in[0].to=t & out[0].from=# & out[0].to=o & ";
        assertThatThrownBy(() -> Configs.read((valid + settings).split(" & ")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anOutRouteMayTakePresenceEvents() {
        OutRoute route = Configs.read("out.from=$SYS/brokers/+/clients/#", "out.to=presence")
                .out()
                .get(0);

        assertThat(route.filter().matches("$SYS/brokers/a/clients/c/connected")).isTrue();
    }

    @Test
    void routesNeedKafkasAddress() {
        assertThatThrownBy(Rig.withBridge(Broker.builder(), "in.from=a", "in.to=t")::check)
                .hasMessageContaining("kafka.properties.bootstrap.servers: the routes need Kafka's address");
    }

    @Test
    void propertiesPassThroughToTheirOwnClients() {
        BridgeConfig config = Configs.read(
                "in.from=b, a",
                "in.to=t",
                "properties.group.id=shop",
                "properties.Client.Rack=r1",
                "properties.my.Handler=x",
                "properties.auto.offset.reset=earliest",
                "consumer.fetch.min.bytes=${env:MIN}",
                "producer.acks=-1");
        InRoute route = config.in().get(0);

        assertThat(route.lookBack()).isNull();
        assertThat(config.clients().forConsumer(1, "one", route))
                .containsAllEntriesOf(Map.of(
                        "group.id",
                        "shop.a_b",
                        "client.rack",
                        "r1",
                        "my.Handler",
                        "x",
                        "fetch.min.bytes",
                        "${env:MIN}"));
        assertThat(config.clients().forProducer("one", "o"))
                .containsEntry("my.Handler", "x")
                .doesNotContainKey("fetch.min.bytes");
    }

    @Test
    void aFailureThatQuotesASecretIsShownWithoutIt() {
        Secrets secrets = Configs.read(
                        "properties.ssl.key.password=alpha",
                        "properties.vault.token=bravo",
                        "properties.sasl.jaas.config=M required user=\"u\" password=\"char lie\";")
                .clients()
                .secrets();

        assertThat(secrets.describe(new KafkaException("alpha,\nbravo", new IOException("char lie"))))
                .isEqualTo("KafkaException: (hidden), (hidden); IOException: (hidden)");
    }

    @ParameterizedTest
    @CsvSource({
        "a/#, a, true",
        "a/#, a/b/c, true",
        "a/#, ab, false",
        "a/+, a/, true",
        "a/+, a, false",
        "a/+, a/b/c, false",
        "+/+, /, true",
        "a/b, a/bc, false",
        "+/#, $x/y, false",
        "$x/#, $x/y, true"
    })
    void filtersMatchAsInMqtt(String filter, String topic, boolean matches) {
        assertThat(Configs.read("out.from=" + filter, "out.to=o")
                        .out()
                        .get(0)
                        .filter()
                        .matches(topic))
                .isEqualTo(matches);
    }
}
