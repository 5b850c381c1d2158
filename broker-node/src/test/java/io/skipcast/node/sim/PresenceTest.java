package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.stats.Count;
import org.junit.jupiter.api.Test;

class PresenceTest {
    private static final String EVENTS = "$SYS/brokers/+/clients/#";

    private final World world = new World(7);

    private Device watch() {
        return new Device(world, "watcher", false).connect(world.broker(0)).subscribe(EVENTS, 1);
    }

    @Test
    void aClientsEventsKeepTheirOrderAcrossBrokersNewOnesToo() {
        world.grow(2).replicate();
        Device watcher = watch();
        world.grow(1);
        new Device(world, "c", false).connect(world.broker(2));
        Device second = new Device(world, "c", false).connect(world.broker(1));
        second.disconnect(true);
        second.connect(world.broker(2)).disconnect(false);
        world.scheduler.runFor(500);

        assertThat(watcher.inbox)
                .containsExactly(
                        "c connected", "c takenover", "c connected", "c normal", "c connected", "c tcp_closed");
    }

    @Test
    void aCrashedBrokersClientsAreGoneAlsoThoseFromBeforeTheListener() {
        world.grow(3).replicate();
        new Device(world, "early", false).connect(world.broker(1));
        Device watcher = watch();
        new Device(world, "late", true).connect(world.broker(1));
        world.scheduler.runFor(500);

        world.broker(1).kill();
        world.await("the events", () -> watcher.inbox.size() >= 3).scheduler.runFor(1_000);

        assertThat(watcher.inbox).containsExactlyInAnyOrder("late connected", "early broker_lost", "late broker_lost");
    }

    @Test
    void aMoveIsNotALeave() {
        world.grow(3).replicate();
        Device watcher = watch();
        SimulatedBroker drained = world.broker(1);
        Device device = new Device(world, "c", true);
        device.placementTopic = "t";
        device.stay = true;
        device.connect(drained).subscribe("t", 1);

        drained.drain();
        world.await("the drain", () -> !world.lives().contains(drained))
                .scheduler
                .runFor(40_000);

        assertThat(device.online()).isTrue();
        assertThat(watcher.inbox).hasSizeGreaterThan(1).containsOnly("c connected");
    }

    @Test
    void nothingIsPublishedOnceTheLastListenerHasGone() {
        world.grow(2).replicate();
        watch().disconnect(true);
        world.scheduler.runFor(500);
        long lookups = world.total(Count.ROUTE_LOOKUPS) + world.total(Count.ROUTE_CACHE_HITS);

        new Device(world, "c", false).connect(world.broker(1)).disconnect(true);
        world.scheduler.runFor(500);

        assertThat(world.total(Count.ROUTE_LOOKUPS) + world.total(Count.ROUTE_CACHE_HITS))
                .isEqualTo(lookups);
    }
}
