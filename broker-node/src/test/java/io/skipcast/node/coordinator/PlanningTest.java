package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.sim.Device;
import io.skipcast.node.sim.SimulatedBroker;
import io.skipcast.placement.DecidedBy;
import io.skipcast.placement.Mode;
import io.skipcast.placement.Plan;
import io.skipcast.placement.StandardPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the plan follows the load, the costs and the cluster. */
class PlanningTest extends SimulatedPlacement {
    @Test
    void aTopicIsDistributedOnceItCrossesTheThresholdAndDoesNotFlapThere() {
        start(4, StandardPolicy.BARE_THRESHOLD, DEAR_SUBSCRIBER_NANOS, 200);
        connectInTurn(new long[] {15, 10, 10, 10});
        settle();
        assertThat(plan().threshold()).isCloseTo(0.5, within(1e-9));
        assertThat(plan().placement("t0").mode()).isEqualTo(Mode.AGGREGATED);
        assertThat(refs("t0")).hasSize(1);

        List<Device> newcomers =
                IntStream.range(0, 40).mapToObj(i -> connect("t0", 0, false)).toList();
        settle();
        assertThat(plan().placement("t0").mode()).isEqualTo(Mode.DISTRIBUTED);
        assertThat(plan().placement("t0").decidedBy()).isEqualTo(DecidedBy.THRESHOLD);
        assertThat(refs("t0")).hasSize(4);

        // From 55 of 85 down to 29 of 59, which is just under the threshold.
        newcomers.subList(0, 26).forEach(device -> device.disconnect(true));
        settle();
        assertThat(plan().placement("t0").popularity()).isLessThan(plan().threshold());
        assertThat(plan().placement("t0").mode()).isEqualTo(Mode.DISTRIBUTED);
    }

    @ParameterizedTest
    @CsvSource({"THRESHOLD, 1", "BARE_THRESHOLD, 4", "BEST_WIDTH, 1", "AGGREGATE, 1", "DISTRIBUTE, 4"})
    void eachPolicyHasItsWay(StandardPolicy policy, int width) {
        // Every topic is over p*, yet is served sooner on one broker.
        start(4, policy, 250_000, 200);
        connectInTurn(new long[] {8, 8, 8, 8});

        settle();

        assertThat(brokersPerTopic()).isEqualTo(width);
    }

    @Test
    void aCrowdBetweenTwoPlansSpillsOver() {
        start(4, StandardPolicy.AGGREGATE, 1_000, 200);
        long version = plan().version();
        world.await("a fresh plan", () -> plan().version() > version);

        for (int i = 0; i < 120; i++) {
            device("crowd", false).dial(world.broker(i % 4));
        }
        world.await("the crowd", () -> devices.stream().allMatch(Device::online));

        assertThat(plan().names("crowd")).isFalse();
        assertThat(refs("crowd").values()).hasSize(4).allMatch(count -> count <= 60);
    }

    @Test
    void aNewLeaderCarriesThePlanOnAndTheOldOneNeverSetsItBack() {
        start(3, StandardPolicy.THRESHOLD, 1_000, 200);
        connectInTurn(new long[] {10, 10, 10, 10, 10, 10});
        settle();
        Plan before = plan();
        SimulatedBroker deposed = world.broker(0);
        assertThat(deposed.status().leader()).isEqualTo("b0");

        deposed.freeze(12_000);
        world.scheduler.runFor(100);
        assertThat(overview(world.broker(1)).silent()).containsExactly("b0");
        assertThat(directory(world.broker(1)).admit("t0", 1)).isPresent();
        List<Long> versions = new ArrayList<>();
        for (int i = 0; i < 1_500; i++) {
            world.scheduler.runFor(10);
            versions.add(directory(world.broker(2)).plan().version());
        }
        assertThat(versions).isSorted();

        Plan after = directory(world.broker(1)).plan();
        assertThat(world.broker(1).status().leader())
                .isEqualTo(world.broker(1).status().members().get(0).name())
                .isNotEqualTo("b0");
        assertThat(after.version()).isGreaterThan(before.version());
        assertThat(before.topics())
                .filteredOn(topic -> !topic.brokers().contains("b0"))
                .isNotEmpty()
                .allMatch(topic -> after.placement(topic.topic()).subscribers() == 10);

        // A newcomer that outranks everyone has no plan of its own to go on from.
        world.converge().addMachine("chief").priority = 9;
        settle();
        long version = plan().version();
        SimulatedBroker chief = world.start(world.machines.get(3));
        world.converge().await("its first plan", () -> directory(chief).plan().version() > 0);
        assertThat(chief.status().leader()).isEqualTo("chief");
        assertThat(directory(chief).plan().version()).isGreaterThan(version);
    }

    @Test
    void aDeadBrokerIsSkippedBeforeAnyNewPlan() {
        start(3, StandardPolicy.THRESHOLD, 1_000, 200);
        connectInTurn(new long[] {10, 10, 10});
        settle();
        String topic = devices.stream()
                .filter(device -> device.broker() == world.broker(0))
                .findFirst()
                .orElseThrow()
                .placementTopic;
        SimulatedBroker survivor = world.broker(1);

        world.broker(0).kill();
        world.await("the next view", () -> survivor.status().members().size() == 2);

        assertThat(directory(survivor).plan().placement(topic).brokers()).containsExactly("b0");
        assertThat(directory(survivor).brokersOf(topic)).singleElement().isIn("b1", "b2");
    }

    @Test
    void measuredCostsAreSteadyAndMayDifferByTopic() {
        world.options = world.options.withPlacement(PlacementOptions.DEFAULTS);
        world.maxDelayMillis = 10;
        world.grow(3);
        connectInTurn(new long[] {3, 3});
        world.scheduler.runFor(5_000);
        assertThat(overview(world.broker(0)).model().subscriber().source()).isEqualTo(Cost.Source.ASSUMED);

        measure("", 20, 300);
        Overview.Model model = overview(world.broker(0)).model();
        assertThat(model.subscriber()).isEqualTo(new Cost(20_000, Cost.Source.MEASURED));
        assertThat(model.hop().millis()).isBetween(0.02, world.maxDelayMillis);
        measure("", 23, 300);
        assertThat(overview(world.broker(0)).model().subscriber()).isEqualTo(model.subscriber());
        measure("t0", 500_000, 10);

        assertThat(plan().placement("t0").threshold()).isLessThan(0.001);
        assertThat(plan().placement("t1").threshold()).isEqualTo(1);
    }

    @Test
    void samplingFindsTheBusiestTopicAmongMany() {
        start(1, StandardPolicy.THRESHOLD, 1_000, 200);
        SimulatedBroker broker = world.broker(0);
        byte[] nothing = {};
        for (int tick = 0; tick < 200; tick++) {
            int first = 1_000 * tick;
            broker.run(() -> IntStream.range(first, first + 1_000)
                    .forEach(i -> broker.node
                            .gateway()
                            .publish(
                                    this,
                                    InternalMessage.of(i % 4 == 0 ? "hot" : "cold/" + i, nothing, 0, false),
                                    RoutedMessage.NO_STREAM,
                                    outcome -> {})));
            world.scheduler.runFor(50);
        }

        Overview overview = overview(broker);

        assertThat(overview.busiest()).hasSize(Overview.MAX_TOPICS);
        assertThat(overview.busiest().get(0).topic()).isEqualTo("hot");
        assertThat(overview.busiest().get(0).publishesPerSecond()).isCloseTo(5_000, within(1_000.0));
        assertThat(overview.brokers().get(0).perSecond().publishes()).isCloseTo(20_000, within(1_000L));
    }

    @Test
    void aPolicyThatThrowsStopsNoBroker() {
        start(
                2,
                (topic, subscribers, model) -> {
                    throw new IllegalStateException("a faulty policy");
                },
                1_000,
                200);
        Device device = connect("t", 0, false);
        world.scheduler.runFor(2 * INTERVAL_MILLIS);

        device.publish("t", "m");

        world.await("the message", () -> device.inbox.equals(List.of("m")));
        assertThat(world.converged()).isTrue();
    }
}
