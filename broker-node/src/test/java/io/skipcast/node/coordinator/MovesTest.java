package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.sim.Device;
import io.skipcast.node.sim.SimulatedBroker;
import io.skipcast.node.sim.World;
import io.skipcast.node.stats.Count;
import io.skipcast.placement.StandardPolicy;
import io.skipcast.placement.WhatIf;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a move means for a client. */
class MovesTest extends SimulatedPlacement {
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void movesThroughAJoinAndADrainLoseRepeatAndReorderNothing(long seed) {
        world = new World(seed);
        start(3, StandardPolicy.THRESHOLD, 1_000, 200);
        Device mourner =
                new Device(world, "mourner", false).connect(world.broker(0)).subscribe("wills", 1);
        connectInTurn(WhatIf.zipf(12, 120, 1));
        Chatter chatter = new Chatter();

        settle();
        assertThat(brokersPerTopic()).isLessThan(1.3);
        assertEven();
        world.grow(1);
        settle();
        assertEven();
        SimulatedBroker drained = world.broker(1);
        drained.drain();
        world.await("the drain", () -> !world.lives().contains(drained)).converge();
        settle();

        assertEven();
        assertThat(devices).allMatch(Device::online);
        assertThat(world.total(Count.CLIENTS_MOVED)).isGreaterThan(100);
        assertThat(world.total(Count.MOVES_FAILED)).isZero();
        assertThat(mourner.inbox).isEmpty();
        chatter.stopAndCheck();
    }

    @Test
    void movesKeepToTheirRateAndLeaveOtherClientsAlone() {
        start(2, StandardPolicy.AGGREGATE, 1_000, 2);
        IntStream.range(0, 9)
                .forEach(i -> new Device(world, "anchor" + i, false)
                        .connect(world.broker(0))
                        .subscribe("t", 0));
        Device stock = new Device(world, "stock", true).connect(world.broker(1)).subscribe("t", 1);
        Device fleeting = new Device(world, "fleeting", false);
        fleeting.placementTopic = "t";
        fleeting.stay = true;
        fleeting.connect(world.broker(1));
        IntStream.range(0, 6).forEach(i -> connect("t", 1, true));

        long movedBefore = world.total(Count.CLIENTS_MOVED);
        world.scheduler.runFor(1_500);
        assertThat(world.total(Count.CLIENTS_MOVED) - movedBefore).isBetween(1L, 3L);
        world.scheduler.runFor(5_000);

        assertThat(refs("t")).containsExactly(Map.entry("b0", 6L));
        assertThat(List.of(stock, fleeting)).allMatch(device -> device.online() && device.redirects == 0);
        assertThat(plan().placement("t").subscribers()).isEqualTo(17);
    }

    @Test
    void aMoveIsCalledOffIfTheClientDoesNotAcknowledge() {
        start(2, StandardPolicy.AGGREGATE, 1_000, 200);
        Device publisher =
                new Device(world, "anchor", false).connect(world.broker(0)).subscribe("t", 0);
        world.scheduler.runFor(2 * INTERVAL_MILLIS);
        Device slow = connect("t", 1, true);
        slow.stalled = true;
        publisher.publish("t", "in flight");
        world.scheduler.runFor(2 * INTERVAL_MILLIS);

        publisher.publish("t", "held");
        assertThat(slow.inbox).containsExactly("in flight");
        world.scheduler.runFor(10_000);

        assertThat(slow.inbox).containsExactly("in flight", "held");
        assertThat(slow.redirects).isZero();
        assertThat(world.total(Count.MOVES_FAILED)).isOne();
    }

    /** Each topic's first subscriber publishes to it all the time, at QoS 1 or 2, while it is moved like the others. */
    private final class Chatter {
        private final Map<String, Device> publishers = new TreeMap<>();
        private final Map<String, List<String>> sent = new TreeMap<>();
        private boolean stopped;

        Chatter() {
            devices.forEach(device -> publishers.putIfAbsent(device.placementTopic, device));
            round();
        }

        void stopAndCheck() {
            stopped = true;
            world.scheduler.runFor(2_000);
            assertThat(devices)
                    .allSatisfy(device -> assertThat(device.inbox)
                            .as(device.clientId)
                            .isNotEmpty()
                            .isEqualTo(sent.get(device.placementTopic)));
        }

        private void round() {
            publishers.forEach((topic, publisher) -> {
                List<String> log = sent.computeIfAbsent(topic, unused -> new ArrayList<>());
                if (!stopped && publisher.online()) {
                    log.add(Integer.toString(log.size()));
                    byte[] payload = log.get(log.size() - 1).getBytes(StandardCharsets.UTF_8);
                    publisher.post(InternalMessage.of(topic, payload, 1 + topic.hashCode() % 2, false));
                }
            });
            world.scheduler.after(5 + 40 * world.scheduler.random.nextDouble(), this::round);
        }
    }
}
