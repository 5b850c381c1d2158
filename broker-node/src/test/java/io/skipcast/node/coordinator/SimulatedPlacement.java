package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Will;
import io.skipcast.node.sim.Device;
import io.skipcast.node.sim.SimulatedBroker;
import io.skipcast.node.sim.World;
import io.skipcast.node.stats.Count;
import io.skipcast.placement.Plan;
import io.skipcast.placement.Planner;
import io.skipcast.placement.WidthPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Real nodes in the seeded simulator, with clients that opt in to placement. */
abstract class SimulatedPlacement {
    static final long INTERVAL_MILLIS = 500;
    static final int UNIT_FLOOR = 20;
    static final long HOP_NANOS = 1_000_000;

    /** With a unit of 20 this puts {@code p*} at 0.5. */
    static final long DEAR_SUBSCRIBER_NANOS = 100_000;

    World world = new World(1);
    final List<Device> devices = new ArrayList<>();

    void start(int brokers, WidthPolicy policy, long subscriberNanos, int movesPerSecond) {
        world.options = world.options.withPlacement(new PlacementOptions(
                new Planner(policy, UNIT_FLOOR), HOP_NANOS, subscriberNanos, INTERVAL_MILLIS, movesPerSecond));
        world.grow(brokers);
    }

    Device device(String topic, boolean stay) {
        Device device = new Device(world, "d" + devices.size(), true);
        device.placementTopic = topic;
        device.stay = stay;
        device.will = serial -> new Will(InternalMessage.of("wills", new byte[0], 1, false), 0, Will.UNLIMITED);
        devices.add(device);
        return device;
    }

    Device connect(String topic, int broker, boolean stay) {
        Device device = device(topic, stay);
        device.dial(world.broker(broker));
        world.await("CONNACK", device::online);
        return device.subscribe(topic, 2);
    }

    /** As behind a load balancer. Topics are named t0, t1 and so on. */
    void connectInTurn(long[] sizes) {
        for (int topic = 0; topic < sizes.length; topic++) {
            for (int i = 0; i < sizes[topic]; i++) {
                connect("t" + topic, devices.size() % world.machines.size(), true);
            }
        }
    }

    /** Runs until three plans in a row have moved nobody. */
    void settle() {
        for (int round = 0; round < 8; round++) {
            long moved = world.total(Count.CLIENTS_MOVED);
            world.scheduler.runFor(3.5 * INTERVAL_MILLIS);
            if (world.total(Count.CLIENTS_MOVED) == moved) {
                return;
            }
        }
        throw new AssertionError("clients never stop moving");
    }

    void measure(String topic, long nanosEach, int turns) {
        for (SimulatedBroker life : world.lives()) {
            life.run(() -> IntStream.range(0, turns)
                    .forEach(i -> life.node.coordinator().fanOutMeasured(topic, 10, 10 * nanosEach)));
        }
        world.scheduler.runFor(2_500);
    }

    Overview overview(SimulatedBroker broker) {
        List<Overview> answer = new ArrayList<>();
        broker.run(() -> broker.node.inspector().overview(answer::add));
        world.await("an overview", () -> !answer.isEmpty());
        return answer.get(0);
    }

    void assertEven() {
        double even = (double) devices.size() / world.lives().size();
        assertThat(world.lives())
                .extracting(life -> (double) devices.stream()
                        .filter(device -> device.broker() == life)
                        .count())
                .allSatisfy(load -> assertThat(load).isBetween(0.9 * even, 1.1 * even));
    }

    Map<String, Long> refs(String topic) {
        return devices.stream()
                .filter(device -> device.online() && device.placementTopic.equals(topic))
                .collect(Collectors.groupingBy(device -> device.broker().member.name(), Collectors.counting()));
    }

    double brokersPerTopic() {
        return devices.stream()
                .map(device -> device.placementTopic)
                .distinct()
                .mapToInt(topic -> refs(topic).size())
                .average()
                .orElseThrow();
    }

    Plan plan() {
        return directory(world.lives().iterator().next()).plan();
    }

    static PlacementLookup directory(SimulatedBroker broker) {
        return broker.node.coordinator().lookup();
    }
}
