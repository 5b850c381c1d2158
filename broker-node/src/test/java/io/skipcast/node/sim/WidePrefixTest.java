package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.stats.Count;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A busy prefix with so many keys under it that its cache is filled page by page. */
class WidePrefixTest {
    private static final int USERS = 300;

    /** Long enough that each broker's keys take several pages. */
    private static final String PADDING = "x".repeat(2_000);

    private final List<Device> subscribers = new ArrayList<>();
    private World world;
    private Device publisher;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void itsCacheHasTheKeysOfEveryPageAndThoseThatCameMeanwhile(long seed) {
        start(seed, RoutingOptions.DEFAULTS);
        IntStream.range(0, USERS).filter(user -> user % 10 != 0).forEach(this::subscribe);
        awaitSubscriptions();

        IntStream.range(0, 100).forEach(user -> publisher.post(message("user/nobody" + user)));
        for (int user = 0; user < USERS; user += 10) {
            subscribe(user);
            world.scheduler.runFor(1);
        }
        awaitSubscriptions();
        world.scheduler.runFor(500);
        long lookups = world.total(Count.ROUTE_LOOKUPS);

        assertEveryUserIsReached();
        assertThat(world.total(Count.ROUTE_LOOKUPS)).isEqualTo(lookups);
    }

    @Test
    void oneThatOutgrowsTheCacheGoesBackToLookups() {
        start(1, new RoutingOptions(2, 200_000, 16L << 20, 5_000));
        IntStream.range(0, USERS).forEach(this::subscribe);
        awaitSubscriptions();

        assertEveryUserIsReached();

        assertThat(world.total(Count.ROUTE_LOOKUPS)).isGreaterThanOrEqualTo(USERS);
        assertThat(world.broker(0).node.status().overlayKeys()).isZero();
    }

    private void start(long seed, RoutingOptions routing) {
        world = new World(seed);
        world.options = world.options.withRouting(routing);
        world.grow(3);
        publisher = new Device(world, "publisher", false).connect(world.broker(0));
        subscribers.add(new Device(world, "even", false).connect(world.broker(1)));
        subscribers.add(new Device(world, "odd", false).connect(world.broker(2)));
    }

    private void subscribe(int user) {
        String filter = topic(user) + (user % 3 == 0 ? "/#" : "");
        subscribers.get(user % 2).subscribe(SubscribeOptions.to(Filter.parse(filter), 1), () -> {});
    }

    private void awaitSubscriptions() {
        world.await("SUBACKs", () -> subscribers.stream().allMatch(Device::idle));
    }

    private void assertEveryUserIsReached() {
        IntStream.range(0, USERS).forEach(user -> publisher.publish(topic(user), "m"));
        assertThat(subscribers).extracting(device -> device.inbox.size()).containsOnly(USERS / 2);
    }

    private static String topic(int user) {
        return "user/" + user + PADDING;
    }

    private static InternalMessage message(String topic) {
        return InternalMessage.of(topic, "warm".getBytes(StandardCharsets.UTF_8), 1, false);
    }
}
