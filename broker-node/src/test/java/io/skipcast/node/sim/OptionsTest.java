package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code where} and {@code max-rate}, case by case, in virtual time. Payloads are those of {@link PlainOptions}. */
class OptionsTest {
    private final World world = new World(3);
    private Device publisher;

    @Test
    void aPayloadIsParsedOnceAndOnlyIfSomeoneAsks() {
        start(1);
        List<Device> screens = IntStream.range(0, 30)
                .mapToObj(i -> subscribe(device("s" + i, i % 7 == 0), i < 20 ? "t" : "+", "where=json.0 > " + i % 3))
                .toList();
        Device plain = device("plain", false).subscribe("#", 1);
        publish("t", "1", "2", "3");
        publish("no/where", "4");

        assertThat(world.total(Count.PAYLOADS_PARSED)).isEqualTo(3);
        assertThat(world.total(Count.MESSAGES_FILTERED)).isEqualTo(30);
        assertThat(plain.inbox).containsExactly("1", "2", "3", "4");
        for (int i = 0; i < screens.size(); i++) {
            assertThat(screens.get(i).inbox).isEqualTo(List.of("1", "2", "3").subList(i % 3, 3));
        }
    }

    @Test
    void whatWhereLeavesOutIsNotStored() {
        start(1);
        Device away = subscribe(device("s", true), "t", "where=json.0 = 7");
        away.disconnect(true);
        world.scheduler.runFor(100);
        long before = world.broker(0).node.status().storedBytes();
        IntStream.range(0, 50).forEach(i -> publish("t", i + " " + "x".repeat(2_000)));

        assertThat(world.broker(0).node.status().storedBytes() - before).isLessThan(10_000);
        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isEqualTo(1);
    }

    @Test
    void storedMessagesKeepTheOptionsUnderWhichTheyWereTaken() {
        start(1);
        Device screen = subscribe(device("s", true), "t", "where=json.0 < 3");
        screen.stalled = true;
        screen.receiveMaximum = 1;
        screen.connect(world.broker(0));
        publish("t", "1", "2", "3");
        subscribe(screen, "t", "where=json.0 > 4");
        publish("t", "0", "5");
        screen.stalled = false;
        screen.inbox.clear();
        screen.connect(world.broker(0));
        world.scheduler.runFor(500);

        assertThat(screen.inbox).containsExactly("1", "2", "5");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachTopicIsPacedByItselfAndEndsOnTheNewestThatMatches(boolean persistent) {
        start(1);
        publisher.publish(InternalMessage.of("a", "0".getBytes(UTF_8), 1, true));
        publisher.publish(InternalMessage.of("c", "9".getBytes(UTF_8), 1, true));
        Device screen = subscribe(device("s", persistent), "+", "max-rate=0.2&where=json.0 != 9");
        publish("a", "1", "2", "9");
        publish("b", "3");
        world.scheduler.runFor(4_000);
        assertThat(screen.inbox).containsExactly("0", "3");

        world.scheduler.runFor(12_000);
        assertThat(screen.inbox).containsExactly("0", "3", "2");
        assertThat(world.total(Count.MESSAGES_CONFLATED)).isEqualTo(1);
        assertThat(world.broker(0).queues.usedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHeldMessageOutlivesItsConnectionAndItsBroker(boolean underARule) {
        world.overflowRules = underARule ? List.of(new QueueBudget.Rule("t", Overflow.KEEP_LATEST)) : List.of();
        start(3);
        Device screen = new Device(world, "s", true).connect(world.broker(1));
        subscribe(screen, "t", "max-rate=0.01").subscribe("plain", 2);
        publish("t", "1", "2", "3");
        publish("plain", "later");
        world.replicate().scheduler.runFor(1_000);
        world.broker(1).kill();
        world.converge();
        screen.connect(world.broker(2));
        world.scheduler.runFor(1_000);

        assertThat(screen.inbox).containsExactly("1", "later", "3");
    }

    @Test
    void aReturningClientGetsOnlyTheNewestOfItsBacklog() {
        start(1);
        Device screen = subscribe(device("s", true), "t", "max-rate=0.1");
        screen.disconnect(true);
        IntStream.rangeClosed(1, 300).forEach(i -> publisher.publish("t", "" + i));
        screen.connect(world.broker(0));
        world.scheduler.runFor(1_000);

        assertThat(screen.inbox).containsExactly("300");
        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isZero();
    }

    @Test
    void ofOverlappingFiltersTheFastestThatMatchesCounts() {
        start(1);
        Device screen = subscribe(subscribe(device("s", false), "#", "max-rate=1"), "t", "where=json.0 = 3");
        publish("t", "1", "2", "3");
        assertThat(screen.inbox).containsExactly("1", "3");

        world.scheduler.runFor(3_000);
        assertThat(screen.inbox).containsExactly("1", "3");
    }

    @Test
    void aHeldMessageFollowsNeitherANewerOneNorTheEndOfItsSubscription() {
        start(1);
        IntStream.range(0, 5).forEach(i -> device("crowd" + i, false).subscribe("a", 1));
        Device screen = subscribe(subscribe(device("s", false), "a", "max-rate=1"), "b", "max-rate=1");
        publish("a", "1", "2");
        publish("b", "3", "4");
        screen.unsubscribe(Filter.parse("b"));
        screen.subscribe("a", 1);
        publish("a", "5");
        world.scheduler.runFor(3_000);

        assertThat(screen.inbox).containsExactly("1", "3", "5");
    }

    @Test
    void withNoRoomTheRateGivesWayAndNotTheNewest() {
        world.clientQueueBytes = 8_000;
        start(1);
        Device screen = subscribe(device("s", false), "#", "max-rate=0.1");
        for (int round = 0; round < 3; round++) {
            for (int topic = 0; topic < 40; topic++) {
                publisher.publish("t/" + topic, topic + " " + round);
            }
        }
        assertThat(world.broker(0).queues.usedBytes()).isBetween(1L, 4_000L);
        world.scheduler.runFor(25_000);

        assertThat(world.total(Count.MESSAGES_UNPACED)).isPositive();
        assertThat(screen.inbox)
                .containsAll(
                        IntStream.range(0, 40).mapToObj(topic -> topic + " 2").toList());
        assertThat(world.broker(0).queues.usedBytes()).isZero();
    }

    static Device subscribe(Device device, String filter, int qos, String query, World world) {
        boolean[] done = {false};
        device.subscribe(
                new SubscribeOptions(
                        Filter.parse(filter), qos, false, false, SubscribeOptions.SendRetained.ALWAYS, 0, query),
                () -> done[0] = true);
        world.await("SUBACK", () -> done[0]);
        return device;
    }

    private Device subscribe(Device device, String filter, String query) {
        return subscribe(device, filter, 1, query, world);
    }

    private void start(int brokers) {
        world.grow(brokers);
        publisher = device("publisher", false);
    }

    private Device device(String clientId, boolean persistent) {
        return new Device(world, clientId, persistent).connect(world.broker(0));
    }

    private void publish(String topic, String... payloads) {
        Stream.of(payloads).forEach(payload -> publisher.publish(topic, payload));
        world.scheduler.runFor(50);
    }
}
