package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.routing.RoutingOptions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SabotageTest {
    @ParameterizedTest
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    @EnumSource(
            names = {"NONE", "NO_PARKING"},
            mode = EnumSource.Mode.EXCLUDE)
    void theCheckerCatchesAMissingSafeguard(Sabotage sabotage) {
        Optional<String> caught = LongStream.range(0, 300)
                .mapToObj(seed -> violation(seed, sabotage))
                .flatMap(Optional::stream)
                .findFirst();

        assertThat(caught).isPresent();
        System.out.println(sabotage + " is caught. " + caught.get());
    }

    /** Random faults meet this race too rarely, so it is staged. Whether it comes off depends on the brokers' ids. */
    @Test
    void aLookupThatPassesALeavingKeyLosesAMessage() {
        assertThat(LongStream.range(0, 6)).allMatch(seed -> arrivesBehindALeavingKey(seed, Sabotage.NONE));
        assertThat(LongStream.range(0, 6)).anyMatch(seed -> !arrivesBehindALeavingKey(seed, Sabotage.NO_PARKING));
    }

    /** The publisher's broker does not hear that its key b is unlinked, and meanwhile c enters the gap that was b's. */
    private static boolean arrivesBehindALeavingKey(long seed, Sabotage sabotage) {
        World world = new World(seed);
        world.sabotage = sabotage;
        world.options = world.options.withRouting(new RoutingOptions(2, 0, 16 << 20, 0));
        world.grow(3);
        // The subscriber's witness is the broker between them.
        Device subscriber =
                new Device(world, "s", false).connect(world.broker(0)).subscribe("a", 1);
        Device publisher =
                new Device(world, "p", false).connect(world.broker(2)).subscribe("b", 1);
        world.scheduler.runFor(200);
        world.links.cut(world.machines.get(0), world.machines.get(2), 500);
        publisher.unsubscribe(Filter.parse("b"));
        world.scheduler.runFor(100);
        subscriber.subscribe(
                new SubscribeOptions(Filter.parse("c"), 1, false, false, SubscribeOptions.SendRetained.NEVER, 0, ""),
                () -> {});
        world.await("SUBACK", subscriber::idle);
        publisher.publish("c", "m");
        world.scheduler.runFor(100);
        return subscriber.inbox.equals(List.of("m"));
    }

    /** Only a broken guarantee counts, not an exception, and only if the seed passes without the sabotage. */
    private static Optional<String> violation(long seed, Sabotage sabotage) {
        try {
            new Simulation(seed, sabotage).run();
            return Optional.empty();
        } catch (AssertionError e) {
            new Simulation(seed, Sabotage.NONE).run();
            return e.getCause() instanceof AssertionError
                    ? e.getMessage().lines().findFirst()
                    : Optional.empty();
        }
    }
}
