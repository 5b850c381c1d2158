package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.plugin.ClientListener;
import io.skipcast.broker.testing.Programs;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.server.admin.Json;
import io.skipcast.server.testing.Machine;
import io.skipcast.server.testing.ServeProcess;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Holds the alert rules, the dashboard and docs/monitoring.md to the metrics that a broker gives. */
class MonitoringTest {
    private static final Path MONITORING = Machine.CHECKOUT.resolve("deploy/monitoring");
    private static final String SELECTOR = "(?<![\\w\":])((?:skipcast|jvm|process|system)_\\w+)(?:\\{([^}]*)})?";

    @TempDir
    Path folder;

    @Test
    void theReferenceListsEachMetricWithItsHelp() throws IOException {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        ClientListener listener = () -> "listener";
        String scrape;
        try (Socket kafka = Machine.deafPort()) {
            Broker.Builder builder =
                    Broker.builder().meterRegistry(meters).plugin(listener).plugin(new KafkaBridge());
            routes(kafka).forEach(setting -> builder.set(setting.split("=")[0], setting.split("=")[1]));
            try (Broker unused = builder.start()) {
                scrape = meters.scrape();
            }
        }

        List<String> rows = matches("(?m)^# TYPE (\\S+) (\\w+)$", scrape)
                .map(type -> row(scrape, type.group(1), type.group(2)))
                .toList();
        assertThat(rows).hasSizeGreaterThan(100).noneMatch(row -> row.endsWith("|  |"));
        assertThat(page().lines().filter(line -> line.startsWith("| `skipcast_")))
                .containsExactlyInAnyOrderElementsOf(rows);
        assertThat(matches("(?:reason|outcome|kind)=\"([^\"]+)\"", scrape))
                .allSatisfy(value -> assertThat(page()).contains("`" + value.group(1) + "`"));
    }

    @Test
    void everyMetricAndLabelValueThatAQueryNamesExists() throws IOException {
        List<String> expressions = new ArrayList<>(rules().findValuesAsText("expr"));
        expressions.addAll(Json.read(read("dashboard.json")).findValuesAsText("expr"));
        String queries = String.join("\n", expressions);
        String scrape;
        try (Socket kafka = Machine.deafPort();
                ServeProcess broker = ServeProcess.start(
                        folder, routes(kafka).stream().map("--set="::concat).toArray(String[]::new))) {
            scrape = broker.get("/metrics").body();
        }

        assertThat(matches(SELECTOR, queries)).hasSizeGreaterThan(60).allSatisfy(selector -> {
            String series = series(scrape, selector.group(1));
            assertThat(series).as(selector.group()).isNotEmpty();
            matches("(\\w+)=~?\"([^\"]+)\"", String.valueOf(selector.group(2)))
                    .filter(label -> !List.of("job", "broker").contains(label.group(1)))
                    .forEach(label -> assertThat(label.group(2).split("\\|"))
                            .allSatisfy(value -> assertThat(series).contains(label.group(1) + "=\"" + value + "\"")));
        });
        assertThat(matches("limit=~\"([^\"]+)\"", queries)
                        .flatMap(limits -> Stream.of(limits.group(1).split("\\|"))))
                .isNotEmpty()
                .allSatisfy(limit -> assertThat(series(scrape, "skipcast_refused_" + limit + "_total"))
                        .as(limit)
                        .isNotEmpty());
    }

    @Test
    void theRulesPassTheirUnitTests() throws Exception {
        Machine.run(folder, Programs.require("promtool"), "test", "rules", MONITORING.resolve("alerts-test.yaml"));
    }

    @Test
    void eachAlertIsTestedAndDocumented() throws IOException {
        List<String> alerts = rules().findValuesAsText("alert");
        assertThat(matches("alertname=\"(\\w+)\"", read("alerts-test.yaml")).map(match -> match.group(1)))
                .hasSameElementsAs(alerts);
        assertThat(matches("`(Skipcast\\w+)`", page()).map(match -> match.group(1)))
                .hasSameElementsAs(alerts);
    }

    @Test
    void theLimitsAreThoseInForce() {
        MeterRegistry meters = new SimpleMeterRegistry();
        try (Broker unused = Broker.builder()
                .meterRegistry(meters)
                .dataDir(folder)
                .set("limits.connections", "10")
                .set("limits.connect-timeout", "1500ms")
                .set("limits.disk", "64MiB")
                .start()) {
            assertThat(limit(meters, "connections")).isEqualTo(10);
            assertThat(limit(meters, "per-user.connections")).isEqualTo(5);
            assertThat(limit(meters, "connect-timeout")).isEqualTo(1.5);
            assertThat(limit(meters, "max-packet")).isEqualTo(1 << 20);
            assertThat(limit(meters, "broker-queues"))
                    .isEqualTo(Runtime.getRuntime().maxMemory() / 8);
            assertThat(meters.get("skipcast.stored.capacity.bytes").gauge().value())
                    .isEqualTo(64 << 20);
            assertThat(meters.get("skipcast.unreplicated").gauge().value())
                    .as("outside a cluster")
                    .isZero();
        }
    }

    private static double limit(MeterRegistry meters, String name) {
        return meters.get("skipcast.limit")
                .tag("setting", "limits." + name)
                .gauge()
                .value();
    }

    private static List<String> routes(Socket kafka) {
        return List.of(
                "kafka.properties.bootstrap.servers=127.0.0.1:" + kafka.getLocalPort(),
                "kafka.in[0].from=scores",
                "kafka.in[0].to=scores",
                "kafka.in[0].replay=1h",
                "kafka.out[0].from=telemetry",
                "kafka.out[0].to=telemetry");
    }

    /** A metric's row in the reference. */
    private static String row(String scrape, String name, String type) {
        String labels = matches("(\\w+)=\"", series(scrape, name))
                .map(label -> "`" + label.group(1) + "`")
                .filter(label -> !label.equals("`broker`"))
                .distinct()
                .collect(Collectors.joining(", "));
        String help = matches("(?m)^# HELP " + name + " (.*)$", scrape)
                .map(line -> line.group(1).strip())
                .collect(Collectors.joining());
        return "| `%s` | %s | %s | %s |".formatted(name, type, labels, help);
    }

    private static String series(String scrape, String name) {
        return scrape.lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .collect(Collectors.joining("\n"));
    }

    private static Stream<MatchResult> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results();
    }

    private static JsonNode rules() throws IOException {
        return new ObjectMapper().valueToTree(new Yaml().load(read("alerts.yaml")));
    }

    private static String page() throws IOException {
        return Files.readString(Machine.CHECKOUT.resolve("docs/monitoring.md"));
    }

    private static String read(String name) throws IOException {
        return Files.readString(MONITORING.resolve(name));
    }
}
