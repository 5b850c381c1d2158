package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.partitions;
import static io.skipcast.kafka.Rig.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedKafka.class)
class RebalanceTest {
    private static final int PARTITIONS = 4;

    /** The eager assignor takes every partition away and gives some back, which forgets their pause. */
    @ParameterizedTest
    @ValueSource(strings = {"CooperativeStickyAssignor", "RangeAssignor"})
    void aRebalanceWhilePausedLosesNothing(String assignor, Rig rig) throws Exception {
        String topic = rig.topic(PARTITIONS);
        String[] route = {
            "in.from=" + topic,
            "in.to=p/${partition}",
            "in.window=16KiB",
            "consumer.heartbeat.interval.ms=200",
            "consumer.partition.assignment.strategy=org.apache.kafka.clients.consumer." + assignor
        };
        Valve shut = Valve.failing(message -> Integer.parseInt(message.text()) >= 50);
        Broker first = rig.start(shut, route);
        rig.sendNumbers(topic, PARTITIONS, 0, 1000);
        awaitPaused(first, PARTITIONS);
        rig.awaitCommitted(topic, PARTITIONS, 50);

        Valve open = Valve.watching();
        Broker second = rig.start(open, route);
        await().untilAsserted(() -> assertThat(rig.committed(topic)).containsExactlyInAnyOrder(50L, 50L, 1000L, 1000L));
        awaitPaused(first, 2);
        shut.open();

        rig.awaitCommitted(topic, PARTITIONS, 1000);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            List<String> passed = new ArrayList<>(shut.passedOn("p/" + partition));
            passed.addAll(open.passedOn("p/" + partition));
            assertThat(passed).isEqualTo(numbers(1000));
        }
        assertThat(partitions(second)).hasSize(2);
    }

    @Test
    void backPressurePausesAndKeepsItsPlaceInTheGroup(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Valve valve = Valve.holding(message -> true);
        Broker broker = rig.start(
                valve, "in.from=" + topic, "in.to=t", "in.window=16KiB", "consumer.max.poll.interval.ms=4000");
        rig.sendNumbers(topic, 1, 0, 500);
        awaitPaused(broker, 1);
        rig.sendNumbers(topic, 1, 500, 1000);

        // Longer than a member may go without polling.
        await().during(Duration.ofMillis(4500)).until(() -> partitions(broker).size() == 1);
        await().until(() -> rig.meters.get("skipcast.kafka.lag").gauge().value() == 1000);
        assertThat(rig.meters.get("skipcast.kafka.partitions.paused").gauge().value())
                .isOne();
        assertThat(valve.seen).hasSizeBetween(10, 100);
        assertThat(rig.committed(topic)).containsExactly(0L);
        valve.open();

        await().until(() -> (Double) status(broker, "in", "perSecond") > 0);
        rig.awaitCommitted(topic, 1, 1000);
        assertThat(valve.passedOn("t")).isEqualTo(numbers(1000));
        assertThat(status(broker, "in", "errors")).isEqualTo(Map.of());
    }

    private static void awaitPaused(Broker broker, int count) {
        await().untilAsserted(() ->
                assertThat(partitions(broker)).hasSize(count).allMatch(partition -> (Boolean) partition.get("paused")));
    }
}
