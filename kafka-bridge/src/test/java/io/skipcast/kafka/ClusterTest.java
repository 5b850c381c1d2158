package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.partitions;
import static io.skipcast.kafka.Rig.payloads;
import static io.skipcast.kafka.Rig.text;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import io.skipcast.broker.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers, of which the leader runs in a JVM of its own. */
@ExtendWith(SharedKafka.class)
class ClusterTest {
    private static final int PARTITIONS = 6;

    private final int childMqttPort = TestCluster.freePort();
    private final AtomicInteger written = new AtomicInteger();
    private Rig rig;
    private String in;
    private String out;
    private List<Broker> survivors;
    private ChildBroker child;

    @BeforeEach
    void startThreeBrokers(Rig rig, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws IOException {
        this.rig = rig;
        in = rig.topic(PARTITIONS);
        out = rig.topic(1);
        int seedPort = TestCluster.freePort();
        List<String> shared = List.of(
                "cluster.join=127.0.0.1:" + seedPort,
                "cluster.bootstrap-size=1",
                "cluster.lease=10s",
                "cluster.eviction-timeout=15s",
                "kafka.properties.bootstrap.servers=" + rig.kafka.bootstrapServers(),
                "kafka.properties.group.id=" + rig.groupId,
                "kafka.in.from=" + in,
                "kafka.in.to=p/${partition}",
                "kafka.in.replay=1h",
                "kafka.out.from=#",
                "kafka.out.to=" + out);
        survivors = rig.own(TestCluster.start(2, (index, builder) -> {
                    ChildBroker.apply(builder.plugin(new KafkaBridge()), shared);
                    if (index == 0) {
                        builder.clusterPort(seedPort);
                    }
                }))
                .brokers();
        List<String> own = List.of(
                "name=c",
                "mqtt.port=" + childMqttPort,
                "cluster.port=" + TestCluster.freePort(),
                "cluster.link-port=0",
                "cluster.priority=1");
        child = rig.own(new ChildBroker(
                directory.resolve("child.log"),
                Stream.concat(shared.stream(), own.stream()).toList()));
        await().atMost(Duration.ofSeconds(90))
                .untilAsserted(() -> assertThat(survivors).allSatisfy(broker -> {
                    assertThat(broker.cluster().leader()).isEqualTo("c");
                    assertThat(partitions(broker)).hasSize(PARTITIONS / 3);
                }));
    }

    /** One test, as the cluster takes long to start. */
    @Test
    void theyShareTheWorkAndLoseNothingWhenOneIsKilled() throws Exception {
        List<Queue<Mqtt5Publish>> subscribers =
                survivors.stream().map(broker -> rig.subscribe(broker, "#")).toList();
        List<String> published = publishOnEachBroker();
        rig.sendNumbers(in, PARTITIONS, 0, 200);
        written.set(200);
        rig.awaitCommitted(in, PARTITIONS, 200);
        await().untilAsserted(
                        () -> assertThat(subscribers).allSatisfy(received -> assertEachPartition(received, false)));

        Replayer staying = Replayer.on(rig, survivors.get(0)).from("earliest", "p/#");
        Replayer moving = rig.own(new Replayer(childMqttPort, Replayer.hello())).from("earliest", "p/#");
        // It connects now, since a CONNECT would wait out this cluster's long lease after the kill.
        Replayer moved = Replayer.on(rig, survivors.get(1));
        ScheduledExecutorService feeder = Executors.newSingleThreadScheduledExecutor();
        rig.own(feeder::shutdownNow);
        Future<?> feeding = feeder.scheduleWithFixedDelay(this::feed, 0, 20, TimeUnit.MILLISECONDS);
        await().until(() -> written.get() > 400);
        moving.take(300 * PARTITIONS);
        child.kill();
        long killedAt = System.nanoTime();
        moved.from(moving.cursor, "p/#").messages.addAll(moving.messages);

        // The child cannot have read a record that is written after its death.
        String afterCrash = Integer.toString(written.get() + 10);
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> IntStream.range(0, PARTITIONS)
                        .allMatch(partition ->
                                payloads(subscribers.get(0), "p/" + partition).contains(afterCrash)));
        System.out.printf(
                "All partitions flowed again %d ms after the kill%n", (System.nanoTime() - killedAt) / 1_000_000);
        assertThat(feeding).isNotDone();
        feeder.shutdown();
        await().until(feeder::isTerminated);

        rig.awaitCommitted(in, PARTITIONS, written.get());
        await().untilAsserted(
                        () -> assertThat(subscribers).allSatisfy(received -> assertEachPartition(received, true)));
        assertThat(rig.read(out)).map(record -> text(record.value())).isEqualTo(published);
        for (Replayer replayer : List.of(staying, moved)) {
            replayer.take(written.get() * PARTITIONS - replayer.messages.size());
            IntStream.range(0, PARTITIONS)
                    .forEach(partition ->
                            assertThat(replayer.payloads("p/" + partition)).isEqualTo(numbers(written.get())));
        }
    }

    private List<String> publishOnEachBroker() {
        List<Mqtt5AsyncClient> clients =
                List.of(rig.connect(survivors.get(0)), rig.connect(survivors.get(1)), rig.connect(childMqttPort));
        List<String> payloads = numbers(30);
        for (int i = 0; i < payloads.size(); i++) {
            clients.get(i % 3)
                    .publishWith()
                    .topic("up")
                    .payload(utf8(payloads.get(i)))
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .send()
                    .join();
        }
        return payloads;
    }

    private void feed() {
        try {
            rig.sendNumbers(in, PARTITIONS, written.get(), written.get() + 5);
            written.addAndGet(5);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private void assertEachPartition(Queue<Mqtt5Publish> received, boolean mayRepeat) {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            List<String> payloads = payloads(received, "p/" + partition);
            assertThat(mayRepeat ? payloads.stream().distinct().toList() : payloads)
                    .isEqualTo(numbers(written.get()));
        }
    }
}
