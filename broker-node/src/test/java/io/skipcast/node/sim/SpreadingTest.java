package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Will;
import io.skipcast.node.stats.Count;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Offline sessions spread onto a broker that joins. */
class SpreadingTest {
    private static final int SESSIONS = 300;

    private final List<String> published = new ArrayList<>();
    private World world;
    private Device publisher;
    private boolean publishing = true;

    @Test
    void aNewBrokerTakesItsShareWithNoChangeOfViewAndNothingLostOrRepeated() {
        List<Device> devices = offlineSessions(1, null);
        world.grow(1).replicate();
        awaitFirstMove();
        long views = world.total(Count.VIEW_CHANGES);

        world.await("the moves", () -> world.total(Count.SESSIONS_SPREAD) == SESSIONS / 4);

        assertThat(world.total(Count.VIEW_CHANGES)).isEqualTo(views);
        assertThat(world.lives())
                .extracting(life -> life.node.clients("d", SESSIONS).stream()
                        .filter(client -> !client.connected())
                        .count())
                .containsOnly(SESSIONS / 4L);
        assertThatEachGetsEverything(devices);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void aCrashOrAReturningClientInTheMiddleLosesNothing(int seed) {
        List<Device> devices = offlineSessions(seed, null);
        world.grow(1).replicate();
        awaitFirstMove();

        world.scheduler.runFor(world.scheduler.delay(120));
        devices.stream().filter(device -> world.scheduler.chance(0.1)).forEach(device -> device.dial(world.broker(0)));
        world.scheduler.runFor(world.scheduler.delay(60));
        world.broker(seed % 2 == 0 ? 3 : 2).kill();

        assertThatEachGetsEverything(devices);
    }

    @Test
    void aDelayedWillIsNotCancelledByAMove() {
        offlineSessions(1, new Will(InternalMessage.of("wills", new byte[1], 1, false), 40, Will.UNLIMITED));
        world.grow(1);

        world.await("every will", () -> world.total(Count.WILLS_PUBLISHED) == SESSIONS);

        assertThat(world.total(Count.SESSIONS_SPREAD)).isZero();
    }

    private List<Device> offlineSessions(long seed, Will will) {
        world = new World(seed).grow(3);
        publisher = new Device(world, "publisher", false).connect(world.broker(0));
        List<Device> devices = IntStream.range(0, SESSIONS)
                .mapToObj(i -> {
                    Device device = new Device(world, "d" + i, true);
                    device.will = serial -> will;
                    return device.connect(world.broker(i % 3)).subscribe("t", 2);
                })
                .toList();
        devices.forEach(device -> device.disconnect(will == null));
        world.scheduler.runFor(100);
        publisher.publish(next());
        return devices;
    }

    /** From then on, messages flow all the time. */
    private void awaitFirstMove() {
        world.await("the first move", () -> world.broker(3).node.status().sessions() > 0);
        keepPublishing();
    }

    private void keepPublishing() {
        if (publishing && published.size() < 60) {
            publisher.post(next());
            world.scheduler.after(5, this::keepPublishing);
        }
    }

    private InternalMessage next() {
        published.add("m" + published.size());
        return InternalMessage.of("t", published.get(published.size() - 1).getBytes(UTF_8), 2, false);
    }

    private void assertThatEachGetsEverything(List<Device> devices) {
        publishing = false;
        world.converge().await("the publisher", publisher::idle);
        devices.stream().filter(device -> !device.online()).forEach(device -> device.dial(world.broker(1)));
        world.await("the backlogs", () -> devices.stream().allMatch(device -> device.inbox.size() >= published.size()));
        assertThat(devices).extracting(device -> device.inbox).containsOnly(published);
    }
}
