package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import java.util.Collections;
import java.util.Comparator;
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
        // A slow disk, since each step waits for it.
        world.maxDelayMillis = 40;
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

    @Test
    void aViewServesBeforeItsRetainedMessagesAreLoadedAndTheirReadersWait() {
        Device publisher = new Device(world, "publisher", false).connect(world.broker(0));
        int count = 4_000;
        IntStream.range(0, count).forEach(i -> publisher.post(InternalMessage.of("r/" + i, new byte[] {1}, 1, true)));
        world.await("the writes", publisher::idle).replicate();
        SimulatedBroker leaving = Collections.max(
                world.lives(), Comparator.comparing(life -> life.node.status().retainedMessages()));

        leaving.drain();
        world.await("the drain", () -> !leaving.alive).converge();

        assertThat(retainedInMemory()).isLessThan(count);
        Device reader = new Device(world, "reader", false)
                .connect(world.lives().iterator().next())
                .subscribe("r/#", 1);
        world.await("every retained message", () -> reader.inbox.size() == count);
    }

    @Test
    void aRetainedWriteDoesNotWaitForTheLoadAndTheValueThatItReplacesStaysGone() {
        Device publisher = new Device(world, "publisher", false).connect(world.broker(0));
        int count = 4_000;
        IntStream.range(0, count).forEach(i -> publisher.post(InternalMessage.of("r/" + i, new byte[] {'a'}, 1, true)));
        world.await("the writes", publisher::idle).replicate();
        restartAll();
        Device writer =
                new Device(world, "writer", false).connect(world.converge().broker(0));
        new Device(world, "waiting reader", false)
                .connect(world.broker(0))
                .subscribe(SubscribeOptions.to(Filter.parse("r/#"), 1), () -> {});
        world.scheduler.runFor(250);

        IntStream.range(count - 50, count)
                .forEach(i -> writer.post(InternalMessage.of("r/" + i, new byte[] {'b'}, 1, true)));
        world.await("the new values", writer::idle);
        assertThat(retainedInMemory()).isLessThan(count / 2);
        IntStream.range(count - 25, count)
                .forEach(i -> writer.post(InternalMessage.of("r/" + i, new byte[0], 1, true)));
        world.await("the deletions", writer::idle);
        restartAll();

        Device reader = new Device(world, "reader", false)
                .connect(world.converge().broker(0))
                .subscribe("r/#", 1);
        world.await("every retained message", () -> reader.inbox.size() >= count - 25);
        assertThat(retainedInMemory()).isEqualTo(count - 25);
        assertThat(reader.inbox).filteredOn("b"::equals).hasSize(25);
    }

    private int retainedInMemory() {
        return world.lives().stream()
                .mapToInt(life -> life.node.status().retainedMessages())
                .sum();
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
        assertThat(owner.node.clients("", SESSIONS)).hasSizeLessThan(SESSIONS / 2);
        return owner;
    }

    private void assertThatEverySessionHasItsMessage() {
        world.converge();
        devices.forEach(device -> device.connect(world.broker(0)));
        world.scheduler.runFor(5_000);
        assertThat(devices).extracting(device -> device.inbox).containsOnly(List.of(PAYLOAD));
        assertThat(world.total(Count.STATE_LOSSES)).isZero();
    }
}
