package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.NodeStatus;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.routing.RoutingOptions;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** More filters than a page holds, for the rebuild of the Skip Graph, the witness and the search for retained messages. */
class ManyFiltersTest {
    private static final int FILTERS = 2_500;
    private static final List<String> SAMPLES =
            IntStream.range(0, 50).mapToObj(i -> topic(102 * i)).toList();

    private final World world = new World(3);

    @Test
    void theGraphIsRebuiltInPagesAfterThePause() {
        List<Device> subscribers = startWithAlternatingKeys();
        int links = world.broker(1).node.status().overlayLinks();
        int[] linksAtFirstTurn = {-1};
        long view = world.broker(1).node.status().view();
        world.broker(1).afterTurn = () -> {
            NodeStatus status = world.broker(1).node.status();
            if (linksAtFirstTurn[0] < 0 && status.view() > view && status.state() == NodeStatus.State.READY) {
                linksAtFirstTurn[0] = status.overlayLinks();
            }
        };

        world.broker(3).kill();
        world.converge().scheduler.runFor(500);

        assertThat(linksAtFirstTurn[0]).isBetween(0, FILTERS / 2);
        assertThat(world.broker(1).node.status().overlayLinks())
                .isGreaterThanOrEqualTo(FILTERS)
                .isEqualTo(links);
        Device publisher = device("p", 0);
        SAMPLES.forEach(topic -> publisher.publish(topic, topic));
        assertThat(subscribers.get(0).inbox).isEqualTo(SAMPLES);
    }

    @Test
    void aWitnessKnowsOfTheChangesThatCameWhileItWasBeingTold() {
        Device subscriber = startWithAlternatingKeys().get(0);
        String lastTopic = topic(2 * FILTERS - 2);
        long view = world.broker(1).node.status().view();
        boolean[] changed = {false};
        // In this turn the first page leaves. Two of the changes fall within it, and two beyond.
        world.broker(1).afterTurn = () -> {
            NodeStatus status = world.broker(1).node.status();
            if (!changed[0] && status.view() > view && status.state() == NodeStatus.State.READY) {
                changed[0] = true;
                List.of(topic(0), lastTopic).forEach(topic -> subscriber.unsubscribe(Filter.parse(topic)));
                subscriber.subscribe(options(List.of("a", "z")), () -> {});
            }
        };
        world.broker(3).kill();
        world.converge().scheduler.runFor(500);
        List<String> wanted = List.of("a", topic(2), topic(2 * FILTERS - 4), "z");
        List<Device> needy =
                wanted.stream().map(topic -> device("p" + topic, 0)).toList();
        Device bystander = device("bystander", 0);

        world.broker(1).freeze(2_000);
        IntStream.range(0, wanted.size()).forEach(i -> needy.get(i).post(message(wanted.get(i), false)));
        List.of(topic(0), lastTopic).forEach(topic -> bystander.post(message(topic, false)));
        world.scheduler.runFor(500);

        assertThat(needy).noneMatch(Device::idle);
        assertThat(bystander.idle()).isTrue();
        world.scheduler.runFor(3_000);
        assertThat(subscriber.inbox).containsExactlyInAnyOrderElementsOf(wanted);
    }

    @Test
    void theFewRetainedMessagesAreFoundAmongManyPlainFilters() {
        world.grow(3);
        Device publisher = device("p", 0);
        SAMPLES.forEach(topic -> publisher.publish(message(topic, true)));

        Device subscriber = subscribeToEveryOther(1, 0);
        world.scheduler.runFor(100);

        assertThat(subscriber.inbox).containsExactlyInAnyOrderElementsOf(SAMPLES);
    }

    /** The second broker has the even topics, and the third the odd ones. No route is cached, and no key lingers. */
    private List<Device> startWithAlternatingKeys() {
        world.options = world.options.withRouting(new RoutingOptions(2, 0, 16 << 20, 0));
        world.grow(4);
        List<Device> subscribers = List.of(subscribeToEveryOther(1, 0), subscribeToEveryOther(2, 1));
        world.scheduler.runFor(100);
        return subscribers;
    }

    private Device subscribeToEveryOther(int broker, int first) {
        Device device = device("on" + broker, broker);
        device.subscribe(
                options(IntStream.range(0, FILTERS)
                        .mapToObj(i -> topic(first + 2 * i))
                        .toList()),
                () -> {});
        world.await("SUBACK", device::idle);
        return device;
    }

    private Device device(String clientId, int broker) {
        return new Device(world, clientId, false).connect(world.broker(broker));
    }

    private static List<SubscribeOptions> options(List<String> topics) {
        return topics.stream()
                .map(topic -> SubscribeOptions.to(Filter.parse(topic), 1))
                .toList();
    }

    private static InternalMessage message(String topic, boolean retain) {
        return InternalMessage.of(topic, topic.getBytes(StandardCharsets.UTF_8), 1, retain);
    }

    private static String topic(int number) {
        return "t/%04d".formatted(number);
    }
}
