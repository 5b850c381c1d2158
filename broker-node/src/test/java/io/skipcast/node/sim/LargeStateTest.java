package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** State that takes many turns to adopt. A step of one session makes a small state behave as a large one does. */
class LargeStateTest {
    private static final int SESSIONS = 60;
    private static final String PAYLOAD = "m".repeat(20_000);

    private final World world = new World(1);
    private List<Device> devices;

    @BeforeEach
    void queueAMessageForEachSession() {
        world.options = world.options.withAdoptionStep(1);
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
    void anAdopterThatDiesHalfWayLosesNothing() {
        world.broker(4).kill();
        awaitHalfWay(world.broker(3));

        world.broker(3).kill();

        assertThatEverySessionHasItsMessage();
    }

    @Test
    void aColdStartThatDiesHalfWayLeavesTheDirectoryWhole() {
        restartAll();
        awaitHalfWay(world.broker(4));

        restartAll();

        assertThatEverySessionHasItsMessage();
    }

    @Test
    void aMessageThatManySessionsShareIsStillStoredOnce() {
        restartAll();
        world.converge();

        assertThat(world.broker(4).journal.storedBytes()).isBetween(1L * PAYLOAD.length(), 2L * PAYLOAD.length());
    }

    @Test
    void anAdoptionThatANewViewInterruptsLosesNothing() {
        world.broker(4).kill();
        awaitHalfWay(world.broker(3));

        world.broker(2).kill();
        world.converge();
        restartAll();

        assertThatEverySessionHasItsMessage();
    }

    private void restartAll() {
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
        world.machines.forEach(world::start);
    }

    private void awaitHalfWay(SimulatedBroker adopter) {
        world.await(
                "the first sessions", () -> adopter.node.clients("", SESSIONS).size() >= 4);
        assertThat(adopter.node.clients("", SESSIONS)).hasSizeLessThan(8);
    }

    private void assertThatEverySessionHasItsMessage() {
        world.converge();
        devices.forEach(device -> device.connect(world.broker(0)));
        world.scheduler.runFor(500);
        assertThat(devices).extracting(device -> device.inbox).containsOnly(List.of(PAYLOAD));
        assertThat(world.total(Count.STATE_LOSSES)).isZero();
    }
}
