package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.publish;
import static io.skipcast.broker.Waits.refusal;
import static io.skipcast.broker.Waits.result;
import static io.skipcast.broker.Waits.soon;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.broker.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusteredBrokerTest {
    private record Tally(String name, List<String> sinkFilters, List<String> seen) implements Sink {
        @Override
        public CompletionStage<?> accept(Message message, Origin origin) {
            seen.add(name + " " + message.text());
            return completedFuture(null);
        }
    }

    private static void retain(Broker broker, String topic) throws Exception {
        result(broker.publish(Message.builder(topic)
                .text(topic)
                .retain(true)
                .qos(Qos.AT_LEAST_ONCE)
                .build()));
    }

    @Test
    void threeBrokersElectRouteAndTakeBackOneThatLosesItsMembership() throws Exception {
        List<String> sunk = new CopyOnWriteArrayList<>();
        try (TestCluster cluster = TestCluster.start(
                3,
                (index, builder) -> builder.set("cluster.priority", index == 1 ? "9" : "0")
                        .plugin(new Tally("sink-" + index, List.of("scores/sunk"), sunk)))) {
            assertThat(cluster.get(0).cluster().leader()).isEqualTo("b");
            ClusterStatus.Election election = cluster.get(0).cluster().election();
            assertThat(election.nodes()).isEqualTo(3);
            assertThat(election.edges()).as("a connected graph of three").isBetween(2, 3);
            BlockingQueue<Message> onC = collect(cluster.get(2), "scores/#");
            try (Remote onB = Remote.clean(cluster.get(1), "fan")) {
                onB.subscribe("scores/+");
                IntStream.range(0, 500).forEach(i -> publish(cluster.get(0), "scores/" + i % 7, Integer.toString(i)));
                for (int i = 0; i < 500; i++) {
                    assertThat(List.of(next(onC).text(), onB.nextText())).containsOnly(Integer.toString(i));
                }
                onB.publish("scores/sunk", "once");
                assertThat(next(onC).text()).isEqualTo("once");
                assertThat(sunk).containsExactly("sink-1 once");
            }

            Broker evicted = cluster.get(2);
            long view = evicted.cluster().view();
            Hazelcast.getAllHazelcastInstances().stream()
                    .filter(member ->
                            member.getCluster().getLocalMember().getAddress().getPort()
                                    == evicted.port(Port.CLUSTER).orElseThrow())
                    .forEach(member -> member.getLifecycleService().terminate());
            soon().until(() -> evicted.cluster().view() > view);
            cluster.awaitReady();

            soon().until(() -> refusal(publish(cluster.get(0), "scores/1", "again")) == null && !onC.isEmpty());
            try (Remote back = Remote.clean(evicted, "back")) {
                assertThat(back.connected()).isTrue();
            }
        }
    }

    @Test
    void aSessionAndRetainedMessagesOutliveADrainAndAColdStart(@TempDir Path data) throws Exception {
        List<String> topics = IntStream.range(0, 12).mapToObj(i -> "state/" + i).toList();
        try (TestCluster cluster =
                TestCluster.start(3, (index, builder) -> builder.dataDir(data.resolve("broker-" + index)))) {
            BlockingQueue<ClusterStatus> changes = new LinkedBlockingQueue<>();
            cluster.get(1).onClusterChange(changes::add);
            try (Remote remote = Remote.persistent(cluster.get(0), "meter")) {
                remote.subscribe("orders");
            }
            for (String topic : topics) {
                retain(cluster.get(0), topic);
            }
            result(publish(cluster.get(2), "orders", "before the drain"));

            cluster.stop(0);
            result(publish(cluster.get(2), "orders", "after the drain"));
            soon().until(() ->
                    changes.stream().anyMatch(status -> status.brokers().size() == 2 && status.leader() != null));

            cluster.stop(1);
            cluster.stop(2);
            cluster.restart(2, 1);
            try (Remote remote = Remote.persistent(cluster.get(1), "meter")) {
                assertThat(remote.sessionPresent).isTrue();
                assertThat(List.of(remote.nextText(), remote.nextText()))
                        .containsExactly("before the drain", "after the drain");
            }
            BlockingQueue<Message> retained = collect(cluster.get(1), "state/#");
            soon().untilAsserted(() ->
                    assertThat(retained).extracting(Message::text).containsExactlyInAnyOrderElementsOf(topics));
        }
    }

    @Test
    void callsBeforeReadinessWaitAndABrokerWhoseNameIsTakenStops() throws Exception {
        int port = TestCluster.freePort();
        Function<String, Broker.Builder> member = name -> Broker.builder()
                .name(name)
                .join("127.0.0.1:" + port)
                .clusterPort(0)
                .linkPort(0)
                .set("cluster.bootstrap-size", "2")
                .set("cluster.lease", "10s")
                .set("cluster.eviction-timeout", "15s");
        try (Broker first = member.apply("first").clusterPort(port).start()) {
            soon().untilAsserted(() -> assertThatThrownBy(() -> first.awaitReady(Duration.ZERO))
                    .hasMessageContaining("2 brokers to found"));
            CompletionStage<Subscription> subscription = first.subscribeAsync("t", message -> {});
            CompletionStage<Void> early = first.publish(Message.builder("t")
                    .text("early")
                    .retain(true)
                    .qos(Qos.AT_LEAST_ONCE)
                    .build());
            assertThat(early).isNotDone();

            try (Broker second = member.apply("second").start()) {
                result(early);
                result(subscription);
                assertThat(next(collect(second, "t")).text()).isEqualTo("early");

                try (Broker twin = member.apply("first").start()) {
                    assertThatThrownBy(() -> result(twin.whenClosed()))
                            .hasCauseInstanceOf(BrokerException.class)
                            .hasMessageContaining("first");
                }
            }
        }
    }

    @Test
    void waitingForReadinessIsBounded() throws Exception {
        int port = TestCluster.freePort();
        try (Broker waiting = Broker.builder()
                .join("127.0.0.1:" + port)
                .clusterPort(port)
                .linkPort(0)
                .set("cluster.bootstrap-size", "2")
                .set("embedding.wait", "100ms")
                .start()) {
            assertThat(refusal(publish(waiting, "t", "x"))).isEqualTo(PublishException.Reason.UNAVAILABLE);
            assertThatThrownBy(() -> collect(waiting, "t")).hasMessageContaining("not ready within embedding.wait");
        }
    }
}
