package io.skipcast.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.testing.TestCluster;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Brokers that leave {@code cluster.bootstrap-size} out. */
class FirstStartTest {
    private final List<Integer> ports =
            Stream.generate(TestCluster::freePort).limit(3).toList();
    private final Deque<Broker> brokers = new ArrayDeque<>();

    @AfterEach
    void stop() {
        brokers.forEach(Broker::close);
    }

    @Test
    void oneOfThreeWaitsAndTwoServe() {
        Broker first = start(0, ports);
        assertWaiting(first, "a majority of the brokers in cluster.join");
        awaitOneCluster(first, start(1, ports));
    }

    @Test
    void brokersThatAllNameOneFormOneClusterWhenItStartsLastAndWhenItStartsAgain() {
        List<Integer> onlyFirst = ports.subList(0, 1);
        Broker second = start(1, onlyFirst);
        Broker third = start(2, onlyFirst);
        assertWaiting(second, ":" + ports.get(0));
        assertWaiting(third, ":" + ports.get(0));
        Broker first = start(0, onlyFirst);
        awaitOneCluster(first, second, third);

        first.close();
        Broker again = start(0, onlyFirst);
        Waits.soon()
                .pollInterval(Duration.ofMillis(5))
                .until(() -> again.cluster().state() == ClusterStatus.State.READY);
        assertThat(again.cluster().brokers()).as("its first view").hasSize(3);
    }

    @Test
    void oneDnsNameCannotTell() {
        Broker.Builder builder = Broker.builder().join("brokers.invalid");
        assertThatThrownBy(builder::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("cluster.bootstrap-size");
        builder.set("cluster.bootstrap-size", "2").check();
    }

    private Broker start(int index, List<Integer> named) {
        brokers.push(Broker.builder()
                .name("b" + index)
                .clusterPort(ports.get(index))
                .linkPort(0)
                .join(named.stream().map(port -> "127.0.0.1:" + port).toArray(String[]::new))
                .set("event-loops", "1")
                .set("cluster.lease", "10s")
                .set("cluster.eviction-timeout", "15s")
                .start());
        return brokers.peek();
    }

    private static void assertWaiting(Broker broker, String cause) {
        Waits.soon()
                .untilAsserted(() -> assertThat(broker.cluster().waitingFor()).contains(cause));
        assertThat(broker.cluster().state()).isNotEqualTo(ClusterStatus.State.READY);
    }

    private static void awaitOneCluster(Broker... all) {
        Waits.soon()
                .untilAsserted(() -> assertThat(all)
                        .extracting(Broker::cluster)
                        .allMatch(status -> status.state() == ClusterStatus.State.READY
                                && status.brokers().size() == all.length));
    }
}
