package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.server.testing.Child;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import io.skipcast.server.testing.ServeProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterOfProcessesTest {
    private final Map<String, ServeProcess> brokers = new TreeMap<>();

    @TempDir
    Path folder;

    @AfterEach
    void stop() throws IOException {
        for (ServeProcess broker : brokers.values()) {
            broker.close();
            System.err.println(broker.child().err());
        }
    }

    @Test
    void threeProcessesRouteAndOutliveTheirLeader() throws Exception {
        Programs.require("mosquitto_pub");
        Programs.require("mosquitto_sub");
        List<String> ports = Stream.generate(TestCluster::freePort)
                .limit(3)
                .map(String::valueOf)
                .toList();
        String join = ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
        for (int i = 0; i < 3; i++) {
            String name = "abc".substring(i, i + 1);
            // A busy machine must not look like a frozen broker. The survivors wait out the dead one's lease.
            brokers.put(
                    name,
                    ServeProcess.start(
                            folder.resolve(name),
                            "--name",
                            name,
                            "--cluster-port",
                            ports.get(i),
                            "--join",
                            join,
                            "--set",
                            "cluster.lease=5s",
                            "--set",
                            "cluster.eviction-timeout=15s"));
        }
        String leader = awaitAgreement();
        assertDelivery("before");

        brokers.remove(leader).close();

        assertThat(awaitAgreement()).isNotEqualTo(leader);
        assertDelivery("after");
        assertThatADrainIsQuiet();
    }

    /** The oldest goes, since it is Hazelcast's master, whose leaving takes the most steps. */
    private void assertThatADrainIsQuiet() throws Exception {
        String oldest = brokers.values()
                .iterator()
                .next()
                .get("/api/v1/cluster")
                .json()
                .at("/brokers/0/name")
                .asText();
        try (ServeProcess leaving = brokers.remove(oldest)) {
            Child staying = brokers.values().iterator().next().child();
            int earlier = staying.err().length();
            Cli.run("drain", "--admin", leaving.admin()).output();
            assertThat(leaving.child().awaitExit()).isZero();
            awaitAgreement();
            assertThat(staying.err().substring(earlier))
                    .contains(oldest + " drained")
                    .doesNotContain("suspected", "Exception", "\tat ");
        }
    }

    /** Waits until all the running brokers are ready in one view of just themselves, and returns their leader. */
    private String awaitAgreement() throws IOException {
        for (ServeProcess broker : brokers.values()) {
            broker.admin();
        }
        Set<String> leaders = new HashSet<>();
        await().atMost(Machine.PATIENCE).untilAsserted(() -> {
            leaders.clear();
            for (ServeProcess broker : brokers.values()) {
                JsonNode cluster = broker.get("/api/v1/cluster").json();
                assertThat(cluster.path("brokers").findValuesAsText("name")).hasSameElementsAs(brokers.keySet());
                assertThat(cluster.at("/election/nodes").asInt()).isEqualTo(brokers.size());
                assertThat(broker.get("/health/ready").status()).isEqualTo(200);
                leaders.add(cluster.path("leader").textValue());
            }
            assertThat(leaders).hasSize(1).isSubsetOf(brokers.keySet());
        });
        return leaders.iterator().next();
    }

    /** A retained message shows that the subscription is active, and a live one must follow it. */
    private void assertDelivery(String phase) throws Exception {
        List<ServeProcess> running = List.copyOf(brokers.values());
        int from = running.get(0).mqttPort();
        String to = Integer.toString(running.get(1).mqttPort());
        Machine.run(
                folder,
                "mosquitto_pub",
                "-h",
                "127.0.0.1",
                "-p",
                from,
                "-q",
                1,
                "-t",
                phase + "/1",
                "-m",
                "kept",
                "-r");
        try (Child subscriber = Child.start(
                new ProcessBuilder(
                        "mosquitto_sub", "-h", "127.0.0.1", "-p", to, "-q", "1", "-t", phase + "/#", "-v", "-C", "2"),
                folder)) {
            subscriber.awaitOutput("kept");
            Machine.run(
                    folder, "mosquitto_pub", "-h", "127.0.0.1", "-p", from, "-q", 1, "-t", phase + "/2", "-m", "live");
            assertThat(subscriber.awaitExit()).isZero();
            assertThat(subscriber.out()).isEqualTo(phase + "/1 kept\n" + phase + "/2 live\n");
        }
    }
}
