package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TopicsCommandTest {
    @Test
    void showsTheTopicsOfTheWholeClusterAndTheWayToAnotherBroker() throws IOException {
        try (TestCluster cluster = TestCluster.start(2);
                AdminServer admin = AdminServer.start(
                        cluster.get(0),
                        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
                        AdminOptions.loopback(0))) {
            for (String filter : List.of("big;1", "big;1", "small")) {
                Mqtt5BlockingClient client = Mqtt5Client.builder()
                        .serverHost("127.0.0.1")
                        .serverPort(cluster.mqttPort(1))
                        .buildBlocking();
                client.connect();
                client.subscribeWith().topicFilter(filter).send();
            }
            await().atMost(Machine.PATIENCE).untilAsserted(() -> {
                for (int i = 0; i < 100; i++) {
                    cluster.get(0).publish("busy", new byte[0], Qos.AT_MOST_ONCE);
                }
                assertThat(Cli.run("topics", "--admin", admin.url()).output())
                        .containsPattern("LARGEST.*\\Rbig;1 +2 .* b:2\\Rsmall +1 .* b:1\\R")
                        .containsPattern("BUSIEST.*\\Rbusy +0 ");
            });
            assertThat(Cli.run("topics", "--admin", admin.url(), "--limit", 1, "--json")
                            .json()
                            .path("largest")
                            .findValuesAsText("topic"))
                    .containsExactly("big;1");

            assertThat(Cli.run("topics", "big;1", "--admin", admin.url()).output())
                    .containsPattern("big;1 +subscriber +b")
                    .containsPattern("HOP +FROM +TO\\R1 +a +b");
            assertThat(Cli.run("topics", "nobody", "--admin", admin.url()).output())
                    .contains("No key", "stays on this broker");
            Cli.run("topics", "a/#", "--admin", admin.url()).assertFails(2, "+ or #");
        }
    }
}
