package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import io.skipcast.node.stats.Count;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that take many turns. What a turn does is counted, and never timed. */
class LargeRequestsTest {
    private static final int FILTERS = 4_000;
    private static final int MOST_IN_A_TURN = 1_100;
    private static final String PATTERN = "+/device%d/commands";

    private final World world = new World(7);

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false"})
    void aLargeSubscribeIsSpreadOverTurnsAndGetsEachRetainedMessage(int brokers, boolean persistent) {
        world.grow(brokers);
        List<String> retained = retainOneForEachFilter();
        Device device = new Device(world, "c", persistent).connect(world.broker(0));

        long most = mostInATurn(() -> world.broker(0).node.status().subscriptions(), () -> {
            subscribe(device, PATTERN, 1);
            world.await("the retained messages", () -> device.inbox.size() >= FILTERS);
        });

        assertThat(most).isBetween(1L, 1L * MOST_IN_A_TURN);
        world.scheduler.runFor(200);
        assertThat(device.inbox.stream().sorted().toList()).isEqualTo(retained);
    }

    @Test
    void aSmallSubscribeDoesNotWaitForALargeOne() {
        world.grow(2);
        Device large = new Device(world, "large", false).connect(world.broker(0));
        Device small = new Device(world, "small", false).connect(world.broker(0));
        boolean[] answered = send(large, PATTERN, 1);
        world.await("a start", () -> world.broker(0).node.status().subscriptions() > 0);

        small.subscribe("+/other", 1);

        assertThat(answered[0]).isFalse();
        assertThat(world.broker(0).node.status().subscriptions()).isLessThan(FILTERS / 2);
    }

    @Test
    void aLaterSubscribeReplacesTheOptionsOfALargeOne() {
        world.grow(1);
        Device device = new Device(world, "c", true).connect(world.broker(0));
        send(device, "t/%d", 0);
        device.subscribe("t/" + (FILTERS - 1), 1).disconnect(true);
        world.scheduler.runFor(10);

        publisher().publish("t/" + (FILTERS - 1), "stored");

        device.connect(world.broker(0));
        world.scheduler.runFor(100);
        assertThat(device.inbox).containsExactly("stored");
    }

    @Test
    void aSessionThatIsCutOffAtItsSubackGetsItsRetainedMessagesLater() {
        world.grow(1);
        List<String> retained = retainOneForEachFilter();
        Device device = new Device(world, "c", true).connect(world.broker(0));
        device.receiveMaximum = 100;
        boolean[] cut = {false};
        world.broker(0).afterTurn = () -> {
            if (!cut[0] && world.broker(0).node.clients("", 1).get(0).queuedBytes() > 0) {
                cut[0] = world.broker(0).node.admin().sessions().disconnectHere("c");
            }
        };
        send(device, PATTERN, 1);
        world.await("the cut", () -> device.connection.closed);
        world.broker(0).afterTurn = () -> {};

        device.connect(world.broker(0));

        world.await("the rest", () -> device.inbox.stream().distinct().count() == retained.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theKeysOfManySubscriptionsThatEndGoInSlicesAndOneThatIsMadeAgainStays(boolean unsubscribes) {
        world.grow(1);
        String pattern = "$share/g/t/%d";
        Device device = new Device(world, "c", false).connect(world.broker(0));
        Device heir = new Device(world, "heir", false).connect(world.broker(0));
        subscribe(device, pattern, 1);

        long most = mostInATurn(() -> world.broker(0).node.status().overlayKeys(), () -> {
            device.connection.send(core -> {
                if (unsubscribes) {
                    core.unsubscribe(1, filters(pattern));
                } else {
                    core.closed(true, false, 0);
                }
                heir.subscribe(SubscribeOptions.to(Filter.parse(pattern.formatted(FILTERS - 1)), 1), () -> {});
            });
            world.scheduler.runFor(100);
        });

        // A group has a second key while it has a member online.
        assertThat(most).isBetween(1L, 2L * MOST_IN_A_TURN);
        assertThat(world.broker(0).node.status().overlayKeys()).isEqualTo(2);
        publisher().publish("t/" + (FILTERS - 1), "m");
        assertThat(heir.inbox).containsExactly("m");
    }

    @Test
    void aSessionThatMovesAdvertisesItsFiltersInSlices() {
        world.grow(2);
        Device device = new Device(world, "c", true).connect(world.broker(1));
        subscribe(device, PATTERN, 1);

        long most =
                mostInATurn(() -> world.broker(0).node.status().overlayKeys(), () -> device.connect(world.broker(0)));

        assertThat(most).isBetween(1L, 1L * MOST_IN_A_TURN);
        new Device(world, "p", false).connect(world.broker(1)).publish("a/device" + (FILTERS - 1) + "/commands", "m");
        world.scheduler.runFor(100);
        assertThat(device.inbox).containsExactly("m");
    }

    @Test
    void largeWillsGoOutAFewATurnAndPauseNoPublisher() {
        world.grow(1);
        List<Device> devices = withLargeWills();

        long most = mostInATurn(() -> world.total(Count.WILLS_PUBLISHED), () -> {
            world.broker(0)
                    .run(() -> devices.forEach(
                            device -> world.broker(0).node.admin().sessions().disconnectHere(device.clientId)));
            world.await("the wills", () -> world.total(Count.WILLS_PUBLISHED) == devices.size());
        });

        assertThat(most).isBetween(1L, 5L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aWillThatWaitsItsTurnIsNotOvertakenByItsClient(int nextBroker) {
        world.grow(2);
        List<Device> devices = withLargeWills();
        Device last = devices.get(devices.size() - 1);
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(1)).subscribe("state/#", 1);
        world.broker(0)
                .run(() -> devices.forEach(
                        device -> world.broker(0).node.admin().sessions().disconnectHere(device.clientId)));
        List<String> states = new ArrayList<>();
        watcher.observer = new Device.Observer() {
            @Override
            public void received(
                    Device device,
                    SimulatedConnection connection,
                    InternalMessage message,
                    DeliveryOptions grant,
                    boolean duplicate) {
                if (message.topic().equals("state/" + last.clientId)) {
                    states.add(message.payload().length > 10 ? "gone" : "back");
                }
            }
        };

        new Device(world, last.clientId, false)
                .connect(world.broker(nextBroker))
                .publish("state/" + last.clientId, "up");

        world.await("the wills", () -> world.total(Count.WILLS_PUBLISHED) == devices.size());
        assertThat(states).containsExactly("gone", "back");
    }

    @Test
    void aDrainWaitsForTheWillsThatWait() {
        world.grow(1);
        List<Device> devices = withLargeWills();

        world.broker(0).drain();

        world.await("the drain", () -> world.lives().isEmpty());
        assertThat(world.total(Count.WILLS_PUBLISHED)).isEqualTo(devices.size());
    }

    /** The largest change in a figure from one turn of the first broker to the next. */
    private long mostInATurn(LongSupplier figure, Runnable action) {
        long[] last = {figure.getAsLong()};
        long[] most = {0};
        world.broker(0).afterTurn = () -> {
            most[0] = Math.max(most[0], Math.abs(figure.getAsLong() - last[0]));
            last[0] = figure.getAsLong();
        };
        action.run();
        return most[0];
    }

    private List<Device> withLargeWills() {
        byte[] payload = new byte[256 << 10];
        return IntStream.range(0, 100)
                .mapToObj(i -> {
                    Device device = new Device(world, "d" + i, false);
                    device.will =
                            serial -> new Will(InternalMessage.of("state/d" + i, payload, 1, false), 0, Will.UNLIMITED);
                    return device.connect(world.broker(0));
                })
                .toList();
    }

    /** Gives their payloads, sorted. */
    private List<String> retainOneForEachFilter() {
        List<String> topics = IntStream.range(0, FILTERS)
                .mapToObj(i -> "site" + i + "/device" + i + "/commands")
                .sorted()
                .toList();
        int[] stored = {0};
        world.broker(0)
                .run(() -> topics.forEach(topic -> world.broker(0)
                        .node
                        .gateway()
                        .retain(
                                this,
                                InternalMessage.of(topic, topic.getBytes(StandardCharsets.UTF_8), 1, true),
                                outcome -> stored[0]++)));
        world.await("the retained messages to be stored", () -> stored[0] == FILTERS);
        return topics;
    }

    private void subscribe(Device device, String pattern, int qos) {
        boolean[] answered = send(device, pattern, qos);
        world.await("SUBACK", () -> answered[0]);
    }

    private static boolean[] send(Device device, String pattern, int qos) {
        boolean[] answered = {false};
        device.subscribe(
                filters(pattern).stream()
                        .map(filter -> SubscribeOptions.to(filter, qos))
                        .toList(),
                () -> answered[0] = true);
        return answered;
    }

    private static List<Filter> filters(String pattern) {
        return IntStream.range(0, FILTERS)
                .mapToObj(i -> Filter.parse(pattern.formatted(i)))
                .toList();
    }

    private Device publisher() {
        return new Device(world, "p", false).connect(world.broker(0));
    }
}
