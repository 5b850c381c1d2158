package io.skipcast.broker.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
    private static final String SAMPLE = """
            name: edge-1
            mqtt:
              port: 1884
            cluster: {join: ["a:5701", b], link-port: 5802}
            limits: {max-packet: 2MiB}
            placement: {hop-latency: 1.5ms, policy: best-width}
            queues:
              overflow:
                - {filter: "prices/#", policy: keep-latest}
            """;

    @TempDir
    Path folder;

    /** Reads a section shaped like a bridge's. */
    private static final class Bridge implements Plugin {
        Map<String, String> properties;
        List<String> routes;

        @Override
        public String name() {
            return "bridge";
        }

        @Override
        public void configure(ConfigSection section) {
            properties = section.map("properties");
            routes = section.sections("in").stream()
                    .map(route -> route.requiredText("from") + "@" + route.number("qos", 1, 0, 2))
                    .toList();
        }
    }

    private Sources file(String yaml) throws IOException {
        return Sources.embedded().file(Files.writeString(folder.resolve("broker.yaml"), yaml));
    }

    private static void assertIsSample(Settings settings) {
        assertThat(settings.get(Keys.NAME)).isEqualTo("edge-1");
        assertThat(settings.get(Keys.MQTT_PORT)).isEqualTo(1884);
        assertThat(settings.get(Keys.JOIN)).containsExactly("a:5701", "b");
        assertThat(settings.get(Keys.LINK_PORT)).isEqualTo(5802);
        assertThat(settings.get(Keys.MAX_PACKET)).isEqualTo(2 << 20);
        assertThat(settings.get(Keys.HOP_LATENCY)).isEqualTo(Duration.ofNanos(1_500_000));
        assertThat(settings.get(Keys.PLACEMENT_POLICY)).isEqualTo("best-width");
        assertThat(settings.get(Keys.OVERFLOW)).containsExactly(new QueueBudget.Rule("prices/#", Overflow.KEEP_LATEST));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsAFileWithAByteOrderMarkAndWindowsLineEnds(String charset) throws IOException {
        byte[] saved = ("\ufeff" + SAMPLE.replace("\n", "  \r\n")).getBytes(Charset.forName(charset));
        assertIsSample(Sources.embedded()
                .file(Files.write(folder.resolve("saved.yaml"), saved))
                .load(List.of()));
    }

    @Test
    void readsQuotedNumbersEmptySectionsDottedKeysAndAnyLetterCase() throws IOException {
        assertIsSample(file("""
                ---
                Name: " edge-1 "
                MQTT.Port: "1884"
                auth:
                websocket: {}
                cluster:
                  join: a:5701, b
                  link-port: '5802'
                limits: {max-packet: 2 mib}
                placement: {hop-latency: 1500µs, policy: BEST_WIDTH}
                queues:
                  overflow: {filter: "prices/#", policy: Keep-Latest}
                """).load(List.of()));
    }

    @Test
    void anEmptyFileGivesTheDefaults() throws IOException {
        assertThat(file("# nothing yet\n").load(List.of()).entries())
                .isEqualTo(Sources.embedded().load(List.of()).entries());
    }

    @Test
    void flagsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
        Settings settings = file(SAMPLE)
                .set("mqtt.port", "3", "--mqtt-port")
                .environment(Map.of(
                        "SKIPCAST_MQTT__PORT", "2", "SKIPCAST_CLUSTER__LINK_PORT", "4", "SKIPCAST_CLUSTER__JOIN", "c"))
                .load(List.of());

        assertThat(settings.get(Keys.JOIN)).containsExactly("c");
        assertThat(settings.entries())
                .contains(
                        new Settings.Entry("mqtt.port", "3", "--mqtt-port"),
                        new Settings.Entry("cluster.link-port", "4", "SKIPCAST_CLUSTER__LINK_PORT"),
                        new Settings.Entry("limits.max-packet", "2MiB", folder.resolve("broker.yaml") + " line 5"),
                        new Settings.Entry("bind", "127.0.0.1", "default"));
    }

    @Test
    void ignoresTheVariablesThatKubernetesSetsButNotAMissingUnderscore() {
        Map<String, String> injected =
                Map.of("SKIPCAST_SERVICE_HOST", "x", "SKIPCAST_MQTT_PORT", "tcp://127.0.0.1:1883");
        assertThat(Sources.embedded().environment(injected).load(List.of()).find(Keys.MQTT_PORT))
                .isEmpty();
        assertThatThrownBy(() -> Sources.embedded()
                        .environment(Map.of("SKIPCAST_MQTT_PORT", "1"))
                        .load(List.of()))
                .hasMessageContaining("write SKIPCAST_MQTT__PORT");
    }

    @Test
    void onlyAStandaloneBrokerHasPortsAndADirectoryByDefault() {
        Settings embedded = Sources.embedded().load(List.of());
        assertThat(embedded.find(Keys.MQTT_PORT)).isEmpty();
        assertThat(embedded.find(Keys.DATA_DIR)).isEmpty();

        Settings standalone =
                Sources.standalone().set("websocket.port", "off", "--set").load(List.of());
        assertThat(standalone.find(Keys.MQTT_PORT)).contains(1883);
        assertThat(standalone.find(Keys.DATA_DIR)).contains(Path.of("./skipcast-data"));
        assertThat(standalone.find(Keys.WEBSOCKET_PORT)).isEmpty();
    }

    @Test
    void aPathInAFileIsRelativeToThatFile() throws IOException {
        Settings settings = file("data-dir: state")
                .set("cluster.secret-file", "secret", "--set")
                .load(List.of());
        assertThat(settings.get(Keys.DATA_DIR)).isEqualTo(folder.resolve("state"));
        assertThat(settings.get(Keys.SECRET_FILE)).isEqualTo(Path.of("secret"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name: a;mqtt:;  prot: 1                  | line 3: unknown key mqtt.prot; the nearest is mqtt.port
            max-packet: 1MiB                         | line 1: unknown key max-packet; the nearest is limits.max-packet
            mqtt: 1883                               | line 1: unknown key mqtt; the nearest is mqtt.port
            mqtt: {port: [1, 2]}                     | line 1: mqtt.port takes a plain value
            mqtt: {port: 70000}                      | mqtt.port: expected a whole number from 0 to 65535, not "70000"
            mqtt: {port: "1,883"}                    | mqtt.port: expected a whole number
            cluster: {lease: 1500}                   | cluster.lease: expected a time with its unit
            cluster: {lease: ""}                     | cluster.lease: a value is required
            cluster: {join: "http://a"}              | cluster.join: expected host:port
            cluster: {on-split: halt}                | expected one of stop, continue, not "halt"
            bind: "127.0.0.1:1883"                   | bind: expected a host, with no port
            limits: {max-packet: 1GiB}               | limits.max-packet: expected 64B to 256MiB
            limits: {retained: 99999999999TiB}       | limits.retained: expected a size under
            name: "a\\nb"                            | name: expected up to 128 letters
            mqtt.port: 1;mqtt: {port: 2}             | line 2: mqtt.port is already set at
            queues: {overflow: [{filter: a}]}        | queues.overflow[0].policy: a value is required
            queues: {overflow: [{filter: "a#", policy: disconnect}]} | overflow[0].filter: # must be a whole level
            name: a;mqtt: [                          | line 2: while parsing
            just some words                          | line 1: expected lines of the form
            mqtt: &loop {again: *loop}               | more than 100000 values or 32 levels
            bridge:;  in:;    - {from: a, qos: 3}    | line 3: bridge.in[0].qos: expected a whole number from 0 to 2
            bridge:;  in:;    - {from: a, qso: 1}    | line 3: unknown key bridge.in[0].qso; the nearest is bridge.in[0].qos
            bridge:;  in:;    - {form: a}            | line 3: bridge.in[0].from: a value is required; is bridge.in[0].form
            bridge: {in: [a]}                        | bridge.in[0]: expected a section, not a plain value
            """)
    void aMistakeIsOneLineThatSaysWhereAndWhat(String lines, String message) throws IOException {
        Sources sources = file(lines.replace(';', '\n'));
        assertThatThrownBy(() -> sources.load(List.of(new Bridge())))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(folder.resolve("broker.yaml").toString())
                .hasMessageContaining(message)
                .hasMessageNotContaining("\n");
    }

    @Test
    void aFileThatCannotBeReadIsNamed() throws IOException {
        Path latin = Files.write(folder.resolve("latin.yaml"), "name: café".getBytes(StandardCharsets.ISO_8859_1));
        assertThatThrownBy(() -> Sources.embedded().file(latin).load(List.of()))
                .hasMessageContaining("save it as UTF-8");
        assertThatThrownBy(
                        () -> Sources.embedded().file(folder.resolve("absent")).load(List.of()))
                .hasMessageEndingWith("absent: no such file");
    }

    @Test
    void aPluginReadsNestedMapsAndListsFromEverySource() throws IOException {
        Bridge bridge = new Bridge();
        file("""
                bridge:
                  properties: {bootstrap.servers: [a, b], X-Mixed: {Case: "no"}}
                  in: [{from: first, qos: 0}]
                """)
                .environment(Map.of("SKIPCAST_BRIDGE__IN__10__FROM", "third"))
                .set("bridge.in[2].from", "second", "the builder")
                .load(List.of(bridge));

        assertThat(bridge.properties).isEqualTo(Map.of("bootstrap.servers", "a,b", "X-Mixed.Case", "no"));
        assertThat(bridge.routes).containsExactly("first@0", "second@1", "third@1");
    }

    @Test
    void twoPluginsCannotShareASection() {
        assertThatThrownBy(() -> Sources.embedded().load(List.of(new Bridge(), new Bridge())))
                .hasMessageContaining("the name bridge is taken");
    }

    @Test
    void secretsAreNeverShown() throws IOException {
        Settings settings = file("""
                admin: {token: hunter2}
                bridge: {properties: {sasl.jaas.config: hunter2, ssl.key.password: hunter2}}
                """).load(List.of(new Bridge()));
        assertThat(settings.entries().toString()).contains("sasl.jaas.config").doesNotContain("hunter2");
        assertThat(settings.secret(Keys.ADMIN_TOKEN, Keys.ADMIN_TOKEN_FILE)).contains("hunter2");

        Sources broken = file("admin: {token: hunter2 ]");
        assertThatThrownBy(() -> broken.load(List.of())).hasMessageNotContaining("hunter2");
    }

    @Test
    void aSecretInAFileLosesItsLineEnd() throws IOException {
        Files.writeString(folder.resolve("token"), "\ufeffhunter2\r\n");
        assertThat(file("admin: {token-file: token}").load(List.of()).secret(Keys.ADMIN_TOKEN, Keys.ADMIN_TOKEN_FILE))
                .contains("hunter2");
    }
}
