package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.localkafka.LocalKafka;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import io.skipcast.server.testing.ServeProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs after packaging, on the archive and the self-contained jar inside it. */
class ReleaseIT {
    @Test
    void theArchiveRunsFromAnyDirectory(@TempDir Path folder) throws Exception {
        Programs.require("tar");
        String version = System.getProperty("skipcast.version");
        Machine.run(
                folder,
                "tar",
                "xzf",
                Path.of("target/skipcast-" + version + ".tar.gz").toAbsolutePath());
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("skipcast-" + version, "bin/skipcast"));
        Path elsewhere = folder.resolve("else where");

        assertThat(Machine.run(elsewhere, link, "--version")).isEqualTo("skipcast " + version + "\n");
        assertThat(folder.resolve("skipcast-" + version + "/CHANGELOG.md"))
                .content()
                .contains("Upgrade steps");
        String port = Integer.toString(TestCluster.freePort());
        // A cluster of one still starts Hazelcast, which finds its parts through the merged service files.
        try (LocalKafka kafka = withOneRecord(new LocalKafka(folder.resolve("kafka")).start());
                ServeProcess broker = ServeProcess.start(
                        List.of(link.toString()),
                        elsewhere,
                        "--cluster-port=" + port,
                        "--join=127.0.0.1:" + port,
                        "--set=kafka.properties.bootstrap.servers=" + kafka.bootstrapServers(),
                        "--set=kafka.in.from=scores",
                        "--set=kafka.in.to=scores/${key}",
                        "--set=kafka.in.start=earliest",
                        "--set=kafka.in.retain=true")) {
            await().atMost(Machine.PATIENCE)
                    .until(() -> broker.get("/health/ready").status() == 200);
            assertThat(broker.get("/api/v1/plugins").json().findValuesAsText("name"))
                    .contains("kafka");
            assertThat(Cli.run("status", "--admin", broker.admin()).output())
                    .containsPattern(" ready .* " + Pattern.quote(version) + " ");
            assertThat(Machine.run(
                            elsewhere, link, "sub", "-p", broker.mqttPort(), "-t", "scores/final", "-C", 1, "-W", 30))
                    .isEqualTo("2:1\n");
            assertThat(broker.get("/metrics").body()).contains("skipcast_connections");
            Machine.run(elsewhere, link, "pub", "-p", broker.mqttPort(), "-t", "a", "-m", "packed", "-q", 1, "-r");
            assertThat(Cli.run("sub", "-p", broker.mqttPort(), "-t", "a", "-C", 1, "-N", "-W", 30)
                            .output())
                    .isEqualTo("packed");

            broker.child().process().destroy();
            assertThat(broker.child().awaitExit()).isZero();
        }
    }

    private static LocalKafka withOneRecord(LocalKafka kafka) {
        kafka.createTopic("scores", 1);
        Map<String, Object> properties =
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "enable.metrics.push", "false");
        try (Producer<String, String> producer =
                new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("scores", "final", "2:1"));
        }
        return kafka;
    }
}
