package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.NodeStatus;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.routing.RoutingOptions;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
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

    @Test
    void aFrozenOwnerIsAskedAFewSmallQuestionsAndNoneForClientsThatLeft() {
        world.grow(2);
        String padding = "x".repeat(4_000);
        List<String> topics =
                IntStream.range(0, 400).mapToObj(i -> topic(i) + padding).toList();
        // Their keys are in place, so that later subscriptions wait only for retained messages.
        Device first = device("first", 0);
        first.subscribe(options(topics), () -> {});
        world.await("SUBACK", first::idle);
        List<Device> leavers =
                IntStream.range(0, 3).mapToObj(i -> device("leaver" + i, 0)).toList();
        List<String> asked = topicsSentTo(1);

        world.broker(1).freeze(1_000);
        leavers.forEach(leaver -> leaver.subscribe(options(topics), () -> {}));
        world.scheduler.runFor(300);
        leavers.forEach(leaver -> leaver.disconnect(true));
        world.scheduler.runFor(2_000);

        // Four questions, and the 17th topic takes each past 64 KiB.
        assertThat(Set.copyOf(asked)).hasSize(4 * 17);
    }

    @Test
    void clientsThatWaitForOneTopicShareItsPlaceInAQuestion() {
        world.grow(2);
        List<String> topics = IntStream.range(0, 10)
                .mapToObj(i -> topic(i) + "x".repeat(4_000))
                .toList();
        Device first = device("first", 0);
        first.publish(message(topics.get(0), true));
        first.subscribe(options(topics), () -> {});
        world.await("SUBACK", first::idle);
        List<Device> crowd =
                IntStream.range(0, 100).mapToObj(i -> device("c" + i, 0)).toList();
        List<String> asked = topicsSentTo(1);

        world.broker(1).freeze(500);
        crowd.forEach(device -> device.subscribe(options(topics), () -> {}));
        world.scheduler.runFor(2_000);

        assertThat(crowd).allMatch(device -> device.inbox.equals(List.of(topics.get(0))));
        assertThat(Collections.frequency(asked, asked.get(0))).isLessThan(crowd.size() / 4);
    }

    /** Includes what the link sends again. */
    private List<String> topicsSentTo(int broker) {
        List<String> topics = new ArrayList<>();
        Pattern topic = Pattern.compile("t/[0-9]{4}");
        world.links.tap = (to, frame) -> {
            if (to == world.broker(broker)) {
                topic.matcher(new String(frame, StandardCharsets.ISO_8859_1))
                        .results()
                        .forEach(found -> topics.add(found.group()));
            }
        };
        return topics;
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
