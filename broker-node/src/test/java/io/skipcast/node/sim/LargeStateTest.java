package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** State that takes many turns to adopt. A small step makes a small state behave as a large one does. */
class LargeStateTest {
    private static final int SESSIONS = 60;
    private static final String PAYLOAD = "m".repeat(20_000);

    private final World world = new World(1);
    private List<Device> devices;

    @BeforeEach
    void queueAMessageForEachSession() {
        world.options = world.options.withStorage(World.storage(Long.MAX_VALUE / 2, 64_000, 20_000, 4));
        world.grow(5);
        devices = IntStream.range(0, SESSIONS)
                .mapToObj(i -> new Device(world, "d" + i, true)
                        .connect(world.broker(4))
                        .subscribe("t", 1))
                .toList();
        devices.forEach(device -> device.disconnect(true));
        world.scheduler.runFor(100);
        Device publisher = new Device(world, "publisher", false).connect(world.broker(0));
        publisher.publish("t", PAYLOAD);
        publisher.disconnect(true);
    }

    @Test
    void aNewOwnerThatDiesHalfWayLosesNothing() {
        world.broker(4).kill();
        SimulatedBroker owner = awaitHalfWay();
        owner.kill();
        world.start(owner.machine);

        assertThatEverySessionHasItsMessage();
    }

    @Test
    void aColdStartThatDiesHalfWayLeavesTheDirectoryWhole() {
        restartAll();
        awaitHalfWay();

        restartAll();

        assertThatEverySessionHasItsMessage();
    }

    @Test
    void aMessageThatManySessionsShareIsStillStoredOnce() {
        restartAll();
        world.converge();

        assertThat(world.machines.get(4).disk.bytes()).isBetween(1L * PAYLOAD.length(), 3L * PAYLOAD.length());
    }

    @Test
    void anAdoptionThatANewViewInterruptsLosesNothing() {
        world.broker(4).kill();
        SimulatedBroker owner = awaitHalfWay();
        world.lives().stream()
                .filter(other -> other != owner)
                .findFirst()
                .orElseThrow()
                .kill();
        world.converge();
        restartAll();

        assertThatEverySessionHasItsMessage();
    }

    private void restartAll() {
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
        world.machines.forEach(world::start);
    }

    private SimulatedBroker awaitHalfWay() {
        Predicate<SimulatedBroker> loading =
                broker -> broker.node.clients("", SESSIONS).size() >= 4;
        world.await("the first sessions", () -> world.lives().stream().anyMatch(loading));
        SimulatedBroker owner =
                world.lives().stream().filter(loading).findFirst().orElseThrow();
        assertThat(owner.node.clients("", SESSIONS)).hasSizeLessThan(8);
        return owner;
    }

    private void assertThatEverySessionHasItsMessage() {
        world.converge();
        devices.forEach(device -> device.connect(world.broker(0)));
        world.scheduler.runFor(500);
        assertThat(devices).extracting(device -> device.inbox).containsOnly(List.of(PAYLOAD));
        assertThat(world.total(Count.STATE_LOSSES)).isZero();
    }
}
